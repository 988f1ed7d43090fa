//! Runs the `mmvm` command as a user does.

use std::fs;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

fn start(arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mmvm"));
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// The exit status, standard output and standard error.
fn finish(child: Child) -> (i32, String, String) {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().expect("no signal"), text(output.stdout), text(output.stderr))
}

fn run(arguments: &[&str]) -> (i32, String, String) {
    finish(start(arguments))
}

#[test]
fn arguments_after_the_file_are_the_programs() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a program.rb");
    fs::write(&path, "\u{feff}p ARGV,\r\n  $0 == __FILE__\r\n").unwrap();
    let expected = "[\"--gc\", \"-e\", \"x\"]\ntrue\n";
    assert_eq!(run(&[path.to_str().unwrap(), "--gc", "-e", "x"]), (0, expected.into(), "".into()));
}

#[test]
fn code_comes_from_options_or_standard_input() {
    assert_eq!(run(&["-e", "a = 1", "-e", "p a, $0, ARGV", "b"]).1, "1\n\"-e\"\n[\"b\"]\n");
    let mut child = start(&[]);
    child.stdin.take().unwrap().write_all(b"p $0").unwrap();
    assert_eq!(finish(child).1, "\"-\"\n");
}

#[test]
fn an_uncaught_exception_prints_as_in_ruby() {
    let (status, output, errors) = run(&["-e", "def f = raise('no')\nprint 1\nf"]);
    assert_eq!((status, &*output), (1, "1"));
    assert_eq!(errors, "-e:1:in 'Object#f': no (RuntimeError)\n\tfrom -e:3:in '<main>'\n");
}

#[test]
fn a_long_backtrace_is_abridged() {
    let (status, _, errors) = run(&["--stack-size", "10000", "-e", "def f = f\nf"]);
    assert_eq!((status, errors.lines().count()), (1, 14), "{errors}");
    assert!(errors.contains("(SystemStackError)") && errors.contains(" levels..."));
}

#[test]
fn the_end_runs_handlers_and_then_finalizers() {
    let code = "ObjectSpace.define_finalizer($a = [], proc { p 2 }); at_exit { p 1 }; exit 4";
    assert_eq!(run(&["-e", code]), (4, "1\n2\n".into(), "".into()));
    assert_eq!(run(&["-e", "at_exit { exit 5 }; exit 4"]).0, 5);
    assert_eq!(run(&["-e", "at_exit { p $! }; raise 'x'"]).1, "#<RuntimeError: x>\n");
}

#[test]
fn mistakes_are_named() {
    for (arguments, status, message) in [
        (&["missing.rb"][..], 1, "cannot read missing.rb"),
        (&["--gc", "fast", "-e", "1"], 2, "bad collector setting `fast`"),
        (&["--stack-size", "1", "-e", "1"], 2, "expected a number from"),
        (&["--gc-report", "missing/gc.html", "-e", "p 1"], 1, "cannot write missing/gc.html"),
        (&["-e", "p 1\n)"], 1, "-e:2"),
        (
            &["--gc", "reserve=32M", "-e", "a = []; loop { a << 'x' * 100_000 }"],
            1,
            "(NoMemoryError)",
        ),
    ] {
        let (actual, output, errors) = run(arguments);
        assert_eq!((actual, &*output), (status, ""), "{errors}");
        assert!(errors.contains(message) && !errors.contains("panicked"), "{errors}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = start(&["-e", "loop { puts 'y' * 100 }"]);
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    assert_eq!(finish(child), (141, "".into(), "".into()));
}

#[test]
fn the_collector_reports_its_pauses() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gc.html");
    let (status, _, errors) =
        run(&["--gc-stats", "--gc-report", path.to_str().unwrap(), "-e", "GC.start"]);
    assert!(status == 0 && errors.contains("collections"), "{errors}");
    assert!(fs::read_to_string(path).unwrap().contains("<svg"));
}

#[test]
#[cfg(target_os = "linux")]
fn memory_that_the_system_refuses_is_an_error() {
    let script = r#"ulimit -v 1500000; exec "$0" --gc reserve=64M -e '"%2000000000d" % 1'"#;
    let output =
        Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_mmvm")]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(output.stderr, b"mmvm: out of memory (NoMemoryError)\n");
}
