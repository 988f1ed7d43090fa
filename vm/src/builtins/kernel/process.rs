//! The process around a program: its environment, its clocks and its end.

use std::io::Write;
use std::time::{Duration, Instant};

use super::define_function;
use crate::builtins::exception::exit_status;
use crate::model::{Block, Value};
use crate::runtime::{Context, Outcome, Throw};

/// The version of the language whose behaviour is followed.
const RUBY_VERSION: &str = "3.4.0";

const CLOCKS: [(&str, libc::clockid_t); 4] = [
    ("CLOCK_REALTIME", libc::CLOCK_REALTIME),
    ("CLOCK_MONOTONIC", libc::CLOCK_MONOTONIC),
    ("CLOCK_PROCESS_CPUTIME_ID", libc::CLOCK_PROCESS_CPUTIME_ID),
    ("CLOCK_THREAD_CPUTIME_ID", libc::CLOCK_THREAD_CPUTIME_ID),
];

pub(super) fn install(cx: &Context<'_>) {
    let object = cx.classes.object;
    let platform = format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS);
    for (name, text) in [
        ("RUBY_VERSION", RUBY_VERSION),
        ("RUBY_ENGINE", "mmvm"),
        ("RUBY_ENGINE_VERSION", env!("CARGO_PKG_VERSION")),
        ("RUBY_PLATFORM", &platform),
    ] {
        cx.set_constant(object, cx.intern(name), Value::from(cx.new_string(text)).freeze());
    }

    define_function(cx, "exit", 0..=1, exit);
    define_function(cx, "abort", 0..=1, abort);
    define_function(cx, "sleep", 1, sleep);
    cx.define_private(cx.classes.kernel, "__environment_variable", 1, |cx, _, arguments, _| {
        let value = std::env::var_os(&*cx.to_str(arguments[0])?.text());
        Ok(value.map(|value| Value::from(cx.new_string(value.as_encoded_bytes())).freeze()).into())
    });
    cx.define_private(cx.classes.kernel, "__exit_handlers", 0, |cx, _, _, _| {
        Ok(cx.registered_array("#exit handlers").into())
    });

    let process = cx.new_module();
    cx.set_constant(object, cx.intern("Process"), process.into());
    for (name, clock) in CLOCKS {
        cx.set_constant(process, cx.intern(name), Value::count(clock as usize));
    }
    cx.define_singleton(process, "clock_gettime", 1..=2, clock_gettime);
    cx.define_singleton(process, "pid", 0, |_, _, _, _| {
        Ok(Value::count(std::process::id() as usize))
    });
}

/// Standard output goes first, in case the two streams share a file.
fn write_error_line(cx: &Context<'_>, text: &[u8]) {
    let _ = cx.output.borrow_mut().flush();
    let ending: &[u8] = if text.ends_with(b"\n") { b"" } else { b"\n" };
    let _ = std::io::stderr().write_all(&[text, ending].concat());
}

fn system_exit<'h>(cx: &Context<'h>, message: &str, status: Value<'h>) -> Throw {
    cx.error_with(cx.classes.system_exit, message, &[("#status", status)])
}

fn exit<'h>(cx: &Context<'h>, _: Value<'h>, arguments: &[Value<'h>], _: Block<'h>) -> Outcome<'h> {
    let status = arguments.first().copied().unwrap_or(Value::TRUE);
    let status = match exit_status(status) {
        Some(status) => status,
        None => cx.new_integer(cx.to_i64(status)?),
    };
    Err(system_exit(cx, "exit", status))
}

fn abort<'h>(cx: &Context<'h>, _: Value<'h>, arguments: &[Value<'h>], _: Block<'h>) -> Outcome<'h> {
    let Some(&message) = arguments.first() else { return Err(system_exit(cx, "exit", 1.into())) };
    let message = cx.to_str(message)?;
    write_error_line(cx, message.bytes());
    Err(system_exit(cx, &message.text(), 1.into()))
}

fn sleep<'h>(cx: &Context<'h>, _: Value<'h>, arguments: &[Value<'h>], _: Block<'h>) -> Outcome<'h> {
    if !cx.is_a(arguments[0], cx.classes.numeric) {
        return Err(cx.type_error(format!(
            "can't convert {} into time interval",
            cx.class_name_of(arguments[0])
        )));
    }
    let seconds = cx.to_f64(arguments[0])?;
    let duration = Duration::try_from_secs_f64(seconds).map_err(|_| match seconds < 0.0 {
        true => cx.argument_error("time interval must not be negative"),
        false => cx.error(cx.classes.range_error, format!("{seconds} out of Time range")),
    })?;
    let _ = cx.output.borrow_mut().flush();
    let start = Instant::now();
    std::thread::sleep(duration);
    Ok(cx.new_integer(start.elapsed().as_secs_f64().round() as i64))
}

fn clock_gettime<'h>(
    cx: &Context<'h>,
    _: Value<'h>,
    arguments: &[Value<'h>],
    _: Block<'h>,
) -> Outcome<'h> {
    let clock = libc::clockid_t::try_from(cx.to_i64(arguments[0])?);
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`.
    if !clock.is_ok_and(|clock| unsafe { libc::clock_gettime(clock, &mut time) } == 0) {
        return Err(cx.argument_error("Invalid argument - clock_gettime"));
    }
    let nanoseconds = Duration::new(time.tv_sec as u64, time.tv_nsec as u32).as_nanos() as i64;
    let Some(unit) = arguments.get(1).and_then(|unit| unit.non_nil()) else {
        return Ok(cx.new_float(nanoseconds as f64 / 1e9));
    };
    Ok(match unit.as_symbol().map(|unit| cx.name_of(unit)).as_deref() {
        Some("float_second") => cx.new_float(nanoseconds as f64 / 1e9),
        Some("float_millisecond") => cx.new_float(nanoseconds as f64 / 1e6),
        Some("float_microsecond") => cx.new_float(nanoseconds as f64 / 1e3),
        Some("second") => cx.new_integer(nanoseconds / 1_000_000_000),
        Some("millisecond") => cx.new_integer(nanoseconds / 1_000_000),
        Some("microsecond") => cx.new_integer(nanoseconds / 1_000),
        Some("nanosecond") => cx.new_integer(nanoseconds),
        _ => return Err(cx.argument_error(format!("unexpected unit: {}", cx.to_s(unit)?.text()))),
    })
}
