//! Exceptions and jumps as a host sees them.

use std::marker::PhantomData;
use std::{fmt, io};

use mmgc::Root;

use super::{Scope, Value};
use crate::model::{self, ArrayData, StringData, Symbol};
use crate::runtime::{Context, Throw, Unwinding};

/// How many lines a long backtrace shows after its first, and at its end.
const HEAD: usize = 8;
const TAIL: usize = 4;
/// Causes can form a cycle.
const MOST_CAUSES: usize = 16;

/// An exception, or a `break`, `return` or `throw`, on its way through a host's code.
///
/// Return it, usually with `?`, to let it go on. Drop it to stop it, as `rescue` would. It cannot
/// outlast the native method that it arose in, so a jump's target is always still there:
///
/// ```compile_fail
/// use std::cell::Cell;
///
/// let saved = Cell::new(None);
/// mmgc_vm::Vm::new().enter(|scope| {
///     scope.define_function("save", 0..=0, move |scope, call| {
///         saved.set(scope.call_block(call.block, &[]).err());
///         Ok(call.receiver)
///     })
/// });
/// ```
#[must_use]
pub struct Unwind<'v> {
    reason: Root<Unwinding<'static>>,
    entry: PhantomData<Scope<'v>>,
}

impl<'v> Unwind<'v> {
    pub(super) fn take(cx: &Context<'v>) -> Self {
        Self { reason: cx.mu.root(cx.take_unwinding()), entry: PhantomData }
    }

    pub(super) fn resume(self, cx: &Context<'v>) -> Throw {
        cx.unwind_with(*self.reason.get(cx.mu))
    }
}

impl fmt::Debug for Unwind<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Unwind").finish_non_exhaustive()
    }
}

impl<'v> Scope<'v> {
    /// Makes an exception for a native method to return, from the name of its class.
    pub fn error(&self, class: &str, message: &str) -> Unwind<'v> {
        self.guard(|cx| {
            let raise = |class| {
                cx.call(cx.main.get(), cx.intern("raise"), &[class, cx.new_string(message).into()])
            };
            if cx.constant_at(cx.classes.object, class, true).and_then(raise).is_ok() {
                // The program has replaced `raise`.
                cx.error(cx.classes.runtime_error, message);
            }
            Unwind::take(cx)
        })
    }

    /// The exception that is being raised, or `None` for a jump.
    pub fn exception(&self, unwind: &Unwind<'v>) -> Option<Value<'_, 'v>> {
        match self.guard(|cx| *unwind.reason.get(cx.mu)) {
            Unwinding::Raise(exception) => Some(self.make(|_| exception)),
            _ => None,
        }
    }

    /// Copies out an exception's class, message and backtrace.
    pub fn describe(&self, unwind: &Unwind<'v>) -> Error {
        match self.exception(unwind) {
            Some(exception) => {
                self.guard(|cx| Error::from_exception(cx, exception.raw, MOST_CAUSES))
            }
            None => Error::new("LocalJumpError", "a break, return or throw was stopped".into()),
        }
    }
}

/// An exception that Ruby code did not rescue, or a syntax error. It displays as Ruby prints it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    class: String,
    message: String,
    backtrace: Vec<String>,
    exit_status: Option<i32>,
    cause: Option<Box<Error>>,
}

impl Error {
    fn new(class: &str, message: String) -> Self {
        Self { class: class.into(), message, backtrace: Vec::new(), exit_status: None, cause: None }
    }

    pub(super) fn from_output(error: io::Error) -> Self {
        Self::new("IOError", format!("cannot write the output: {error}"))
    }

    fn from_exception<'h>(cx: &Context<'h>, exception: model::Value<'h>, causes: usize) -> Self {
        // The program may have redefined any of these methods to raise, or to give anything.
        let ask =
            |name| cx.call(exception, cx.intern(name), &[]).map_err(|_| cx.take_unwinding()).ok();
        let text =
            |value: model::Value<'h>| Some(value.cast::<StringData<'h>>()?.text().into_owned());
        let message = ask("message").and_then(text).unwrap_or_default();
        let lines = ask("backtrace").and_then(|lines| lines.cast::<ArrayData<'h>>());
        let backtrace =
            lines.map(|lines| lines.iter().filter_map(text).collect()).unwrap_or_default();
        let status = || ask("status").and_then(model::Value::as_small).unwrap_or(0) as i32;
        let cause = cx.ivar(exception, Symbol::CAUSE).filter(|cause| !cause.is_nil() && causes > 0);
        Self {
            class: cx.class_name_of(exception),
            message,
            backtrace,
            exit_status: cx.is_a(exception, cx.classes.system_exit).then(status),
            cause: cause.map(|cause| Box::new(Self::from_exception(cx, cause, causes - 1))),
        }
    }

    /// The name of the exception's class.
    pub fn class(&self) -> &str {
        &self.class
    }

    /// The exception's message.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where it was raised, innermost first.
    pub fn backtrace(&self) -> &[String] {
        &self.backtrace
    }

    /// The status, if the program called `exit`.
    pub fn exit_status(&self) -> Option<i32> {
        self.exit_status
    }

    /// The exception that was being handled when this one was raised.
    pub fn cause(&self) -> Option<&Self> {
        self.cause.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { class, message, .. } = self;
        let mut places = self.backtrace.iter();
        match places.next() {
            Some(place) => write!(f, "{place}: ")?,
            // The compiler's message already says where and what.
            None if class == "SyntaxError" => return f.write_str(message.trim_end()),
            None => {}
        }
        let message = message.strip_suffix('\n').unwrap_or(message);
        match message.split_once('\n') {
            _ if message.is_empty() && class == "RuntimeError" => {
                f.write_str("unhandled exception")?
            }
            _ if message.is_empty() => f.write_str(class)?,
            _ if class.starts_with('#') => f.write_str(message)?,
            Some((first, rest)) => write!(f, "{first} ({class})\n{rest}")?,
            None => write!(f, "{message} ({class})")?,
        }
        let limit = if class == "SystemStackError" { 2 * HEAD } else { 100 };
        if places.len() > limit {
            places.by_ref().take(HEAD).try_for_each(|place| write!(f, "\n\tfrom {place}"))?;
            let skipped = places.len() - TAIL;
            write!(f, "\n\t ... {skipped} levels...")?;
            places.nth(skipped - 1);
        }
        places.try_for_each(|place| write!(f, "\n\tfrom {place}"))?;
        self.cause().map_or(Ok(()), |cause| write!(f, "\n{cause}"))
    }
}

impl std::error::Error for Error {}
