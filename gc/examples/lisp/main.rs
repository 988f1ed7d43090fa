//! A recursive Lisp interpreter that never roots a value.
//!
//! Inside [`Heap::run`] the collector finds pointers on the native stack, so the interpreter keeps
//! them in plain local variables. Its one duty is to keep them out of a `Vec`, a `Box` or a
//! `HashMap`, where the collector cannot look. Start with `value.rs`, and then `eval.rs`.

mod builtins;
mod compile;
mod eval;
mod print;
mod read;
#[cfg(test)]
mod tests;
mod value;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs, panic, thread};

use mmgc::{Config, Heap, Mutator, Stats};

use eval::Interpreter;
use read::Reader;
use value::Value;

/// An error is only text, so it can leave the heap.
type Result<T> = std::result::Result<T, String>;

const USAGE: &str = "\
usage: lisp [--gc LIST] [FILE]

Runs FILE, or else a demonstration followed by the collector's statistics.
LIST holds collector settings, such as stress,verify or nursery=4M.";

/// Stops a runaway program before it takes the machine's memory. `--gc` can override it.
const HEAP_SIZE: usize = 1 << 30;

fn main() -> ExitCode {
    // A full heap panics, and `interpret` reports that as an error.
    panic::set_hook(Box::new(|_| ()));
    match command(env::args_os().skip(1)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn command(mut arguments: impl Iterator<Item = OsString>) -> Result<()> {
    let (mut config, mut file) = (Config::new().reserve(HEAP_SIZE), None);
    let output = &mut io::stdout();
    while let Some(argument) = arguments.next() {
        match &*argument.to_string_lossy() {
            "-h" | "--help" => return print::line(output, USAGE),
            "--gc" => {
                let list = arguments.next().ok_or("--gc needs a list, such as stress,verify")?;
                config = config
                    .with_settings(&list.to_string_lossy())
                    .map_err(|error| error.to_string())?;
            }
            name if name.starts_with('-') || file.is_some() => {
                return Err(format!("unexpected argument `{name}`\n{USAGE}"));
            }
            _ => file = Some(PathBuf::from(argument)),
        }
    }

    let Some(file) = file else {
        let demo = concat!(include_str!("demo.lisp"), "(demo 16)");
        let stats = interpret(demo, config, output)?;
        return print::line(output, &format!("\n{stats}"));
    };
    fs::read_to_string(&file)
        .map_err(|error| error.to_string())
        .and_then(|source| interpret(&source, config, output).map(drop))
        .map_err(|error| format!("{}: {error}", file.display()))
}

/// Runs a program in a heap of its own, on a thread with room for deep recursion.
fn interpret(source: &str, config: Config, output: &mut (dyn Write + Send)) -> Result<Stats> {
    let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let program = || {
        let mut heap = Heap::with_config(config);
        // SAFETY: the interpreter keeps pointers only in local variables, in heap objects and in
        // scratch arenas, all of which the collector scans.
        unsafe { heap.run(|mu| read_and_eval(mu, &source, output)) }?;
        Ok(heap.stats())
    };
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(eval::STACK_BYTES);
        let thread = thread
            .spawn_scoped(scope, program)
            .map_err(|error| format!("cannot start the interpreter: {error}"))?;
        thread.join().unwrap_or_else(|panic| {
            Err(panic.downcast().map_or("the interpreter panicked".into(), |message| *message))
        })
    })
}

fn read_and_eval<'h>(mu: &Mutator<'h>, source: &str, output: &mut dyn Write) -> Result<()> {
    let mut reader = Reader::new(mu, source);
    for builtin in builtins::ALL {
        reader.intern(builtin.name).global.set(mu, Some(Value::Builtin(builtin)));
    }
    let mut interpreter = Interpreter { mu, output };
    while let Some((line, form)) = reader.next_form()? {
        compile::top_level(mu, form)
            .and_then(|code| interpreter.eval(code, None, 0))
            .map_err(|error| format!("line {line}: {error}"))?;
    }
    Ok(())
}
