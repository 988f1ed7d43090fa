//! Holding a panic from the embedder's code until the collector is in a consistent state.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The first panic caught during a pause.
#[derive(Default)]
pub(crate) struct HeldPanic(Option<Box<dyn Any + Send>>);

impl HeldPanic {
    /// Runs `body`, and returns `None` if it panicked.
    #[inline]
    pub(crate) fn catch<R>(&mut self, body: impl FnOnce() -> R) -> Option<R> {
        catch_unwind(AssertUnwindSafe(body)).map_err(|payload| self.hold(payload)).ok()
    }

    #[cold]
    pub(crate) fn hold(&mut self, payload: Box<dyn Any + Send>) {
        match self.0 {
            None => self.0 = Some(payload),
            // Dropping a payload runs more of the embedder's code, which could panic in turn.
            Some(_) => std::mem::forget(payload),
        }
    }

    /// Lets the held panic go on, unless the thread is already unwinding.
    #[inline]
    pub(crate) fn resume(&mut self) {
        if let Some(payload) = self.0.take()
            && !std::thread::panicking()
        {
            resume_unwind(payload);
        }
    }
}
