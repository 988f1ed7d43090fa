//! The `mmvm` command.

use std::alloc::{GlobalAlloc, Layout, System};
use std::any::Any;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::{process, thread};

use clap::{CommandFactory, Parser};
use mmgc::Config;
use mmgc_vm::{Error, Options, Vm};

/// Recursion through native methods then goes at least as deep as it does in CRuby.
const NATIVE_STACK: usize = 64 << 20;
/// What a shell reports for a process that `SIGPIPE` has ended.
const CLOSED_PIPE: i32 = 141;

/// Runs a Ruby program on the mmgc collector.
#[derive(Parser)]
#[command(name = "mmvm", version, override_usage = "mmvm [OPTIONS] [FILE | -e CODE] [ARGS]...")]
struct Command {
    /// Run CODE instead of a file; each further -e adds a line
    #[arg(short = 'e', value_name = "CODE", allow_hyphen_values = true)]
    code: Vec<OsString>,
    /// Collector settings, such as `stress,verify`, `drc` or `pause=500us`
    #[arg(long, value_name = "LIST")]
    gc: Option<Config>,
    /// Print a summary of the collector's pauses to standard error
    #[arg(long)]
    gc_stats: bool,
    /// Write an HTML report of the collector's pauses
    #[arg(long, value_name = "FILE")]
    gc_report: Option<PathBuf>,
    /// The size of the Ruby stack, in slots of 8 bytes
    #[arg(long, value_name = "SLOTS", default_value_t = Options::DEFAULT_STACK, value_parser = stack_size)]
    stack_size: usize,
    /// The program (standard input if absent or `-`), and then its ARGV
    #[arg(value_name = "FILE [ARGS]", trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

fn stack_size(text: &str) -> Result<usize, String> {
    let (least, most) = Options::STACK_RANGE.into_inner();
    let slots = text.parse().ok().filter(|slots| Options::STACK_RANGE.contains(slots));
    slots.ok_or_else(|| format!("expected a number from {least} to {most}"))
}

fn main() {
    let command = Command::parse();
    let default_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if out_of_memory(info.payload()).is_none() {
            default_hook(info);
        }
    }));
    let runner = thread::Builder::new().stack_size(NATIVE_STACK).spawn(|| {
        panic::catch_unwind(AssertUnwindSafe(|| command.run())).unwrap_or_else(|payload| {
            let Some(message) = out_of_memory(&*payload) else { panic::resume_unwind(payload) };
            Err(format!("{message} (NoMemoryError)"))
        })
    });
    let result = match runner {
        Ok(runner) => runner.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(error) => Err(format!("cannot start a thread: {error}")),
    };
    process::exit(result.unwrap_or_else(|message| {
        report(format_args!("mmvm: {message}"));
        1
    }));
}

impl Command {
    /// Runs the program, and returns its exit status.
    fn run(mut self) -> Result<i32, String> {
        let (name, source) = self.read_program()?;
        // A path that cannot be written should not cost the user a whole run.
        let report_file = match &self.gc_report {
            Some(path) => Some((path, File::create(path).map_err(cannot("write", path))?)),
            None => None,
        };
        let mut vm = Vm::with_options(self.options());
        let ending = vm.enter(|scope| {
            let arguments = self.arguments.iter().map(|text| scope.string(text.as_encoded_bytes()));
            scope.set_constant("ARGV", scope.array(&arguments.collect::<Vec<_>>()));
            for global in ["$0", "$PROGRAM_NAME"] {
                scope.set_global(global, scope.string(&name));
            }
            scope.eval_named(&source, &name).map(drop)
        });
        let mut errors: Vec<Error> = vm.finish().err().into_iter().chain(ending.err()).collect();
        // Output that cannot be written fails both entries in the same way.
        errors.dedup();
        errors.iter().filter(|error| error.exit_status().is_none()).for_each(report);
        if self.gc_stats {
            report(vm.heap().stats());
        }
        if let (Some((path, file)), Some(log)) = (report_file, vm.heap().event_log()) {
            log.write_report(&name, file).map_err(cannot("write", path))?;
        }
        // The system takes the heap back faster than dropping its objects would.
        std::mem::forget(vm);
        Ok(errors.first().map_or(0, |error| error.exit_status().unwrap_or(1)))
    }

    /// The program's name and source. It leaves only the program's own arguments.
    fn read_program(&mut self) -> Result<(String, Vec<u8>), String> {
        if !self.code.is_empty() {
            return Ok(("-e".into(), self.code.join("\n".as_ref()).into_encoded_bytes()));
        }
        if self.arguments.is_empty() && io::stdin().is_terminal() {
            let _ = Self::command().print_help();
            process::exit(2);
        }
        let path = if self.arguments.is_empty() { "-".into() } else { self.arguments.remove(0) };
        let mut source = Vec::new();
        if path == "-" {
            io::stdin()
                .read_to_end(&mut source)
                .map_err(cannot("read", "standard input".as_ref()))?;
        } else {
            source = fs::read(&path).map_err(cannot("read", path.as_ref()))?;
        }
        Ok((path.to_string_lossy().into_owned(), source))
    }

    fn options(&self) -> Options {
        let config = self.gc.clone().unwrap_or_default();
        let config = if self.gc_report.is_some() { config.log_events(true) } else { config };
        let options = Options::new().gc(config).stack_size(self.stack_size);
        if io::stdout().is_terminal() {
            options
        } else {
            options.output(BufWriter::with_capacity(1 << 16, Pipe))
        }
    }
}

fn cannot(action: &str, path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("cannot {action} {}: {error}", path.display())
}

/// Unlike `eprintln!`, it does not panic if standard error is closed.
fn report(message: impl std::fmt::Display) {
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// The message of a panic with which the heap says that it has no room.
fn out_of_memory(payload: &dyn Any) -> Option<&String> {
    let prefixes = ["out of memory", "cannot reserve address space"];
    payload
        .downcast_ref()
        .filter(|text: &&String| prefixes.iter().any(|start| text.starts_with(start)))
}

/// The system's allocator, which ends the program with an error where Rust would abort. Big integers
/// and the work space of native methods come from it, and a program chooses their sizes.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

impl Allocator {
    #[inline]
    fn unless_refused(memory: *mut u8) -> *mut u8 {
        if memory.is_null() {
            // `report` would allocate, and an allocator must not unwind.
            let _ = io::stderr().write_all(b"mmvm: out of memory (NoMemoryError)\n");
            process::exit(1);
        }
        memory
    }
}

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        Self::unless_refused(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        Self::unless_refused(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        Self::unless_refused(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

/// Standard output, which ends the process quietly once its reader has gone.
struct Pipe;

impl Pipe {
    fn unless_closed<T>(result: io::Result<T>) -> io::Result<T> {
        match result {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => process::exit(CLOSED_PIPE),
            result => result,
        }
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Self::unless_closed(io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Self::unless_closed(io::stdout().flush())
    }
}
