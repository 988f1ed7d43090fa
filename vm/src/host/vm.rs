//! Making a VM and entering it.

use std::cell::Cell;
use std::fmt;
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::rc::Rc;

use mmgc::{Config, Heap, PhaseEvent, Registered};

use super::{Error, Handle, Scope, Unwind, Value};
use crate::builtins;
use crate::runtime::{Context, State};

/// Settings for a [`Vm`].
#[must_use]
pub struct Options {
    config: Config,
    stack_slots: usize,
    output: Box<dyn Write>,
}

impl Options {
    /// The default [stack size](Self::stack_size).
    pub const DEFAULT_STACK: usize = 1 << 20;
    /// The stack sizes that are possible.
    pub const STACK_RANGE: RangeInclusive<usize> = 1 << 12..=1 << 27;

    /// The default settings.
    pub fn new() -> Self {
        Self {
            config: Config::new(),
            stack_slots: Self::DEFAULT_STACK,
            output: Box::new(io::stdout()),
        }
    }

    /// The collector's settings.
    pub fn gc(self, config: Config) -> Self {
        Self { config, ..self }
    }

    /// The size of the Ruby stack in slots of 8 bytes, clamped to [`STACK_RANGE`](Self::STACK_RANGE).
    /// Recursion through native methods is also limited by the stack of the host's thread.
    pub fn stack_size(self, slots: usize) -> Self {
        let (least, most) = Self::STACK_RANGE.into_inner();
        Self { stack_slots: slots.clamp(least, most), ..self }
    }

    /// Where `puts` writes, instead of standard output. It is flushed as each entry ends.
    pub fn output(self, output: impl Write + 'static) -> Self {
        Self { output: Box::new(output), ..self }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

/// Whether a panic has unwound through a VM's frames. Its address also identifies the VM.
#[derive(Default)]
pub(super) struct Health {
    is_poisoned: Cell<bool>,
}

impl Health {
    #[track_caller]
    pub(super) fn check(&self) {
        assert!(!self.is_poisoned.get(), "this VM is poisoned by an earlier panic");
    }

    /// Runs the VM's own code, which leaves its frames half-made if it panics.
    pub(super) fn guard<R>(&self, body: impl FnOnce() -> R) -> R {
        struct Poison<'a>(&'a Health);
        impl Drop for Poison<'_> {
            fn drop(&mut self) {
                self.0.is_poisoned.set(true);
            }
        }
        self.check();
        let poison = Poison(self);
        let result = body();
        std::mem::forget(poison);
        result
    }
}

/// A Ruby VM with a heap of its own. Any number can exist, each on the thread that made it.
///
/// A panic that unwinds through Ruby frames, from a host's method or from a heap that is out of
/// memory, goes on to the caller and [poisons](Self::is_poisoned) the VM.
pub struct Vm {
    state: Registered<State<'static>>,
    heap: Heap,
    health: Rc<Health>,
    /// The exception that ended the latest entry.
    ending: Option<Handle>,
}

impl Vm {
    /// Makes a VM with the default settings.
    pub fn new() -> Self {
        Self::with_options(Options::new())
    }

    /// Makes a VM.
    ///
    /// # Panics
    ///
    /// If its heap cannot be reserved, or is too small for the stack and the core library.
    pub fn with_options(Options { config, stack_slots, output }: Options) -> Self {
        let mut heap = Heap::with_config(config);
        let has_dead = Rc::new(Cell::new(false));
        let signal = has_dead.clone();
        heap.on_phase(move |event| signal.set(signal.get() || event == PhaseEvent::Queued));
        let state = heap.mutate(|mu| mu.register(State::new(mu, stack_slots, output, has_dead)));
        let mut vm = Self { state, heap, health: Rc::default(), ending: None };
        vm.with_context(|cx, _| cx.mu.no_collect(|| builtins::install(cx)));
        vm
    }

    /// Lends `body` a [`Scope`], through which it runs Ruby. Collection goes on meanwhile.
    ///
    /// # Panics
    ///
    /// If the VM is poisoned.
    pub fn enter<R>(
        &mut self,
        body: impl for<'v> FnOnce(&Scope<'v>) -> Result<R, Unwind<'v>>,
    ) -> Result<R, Error> {
        let mut ending = None;
        let result = self.with_context(|cx, health| {
            Scope::open(cx, health, |scope| {
                let result = body(scope);
                health.check();
                let result = result.map_err(|unwind| {
                    ending = scope.exception(&unwind).map(|exception| scope.keep(exception));
                    scope.describe(&unwind)
                });
                let flushed = cx.output.borrow_mut().flush();
                result.and_then(|value| flushed.map(|()| value).map_err(Error::from_output))
            })
        });
        self.ending = ending;
        result
    }

    /// Runs Ruby code, and returns what `inspect` gives for its result.
    pub fn eval(&mut self, source: &str) -> Result<String, Error> {
        self.enter(|scope| scope.inspect(scope.eval(source)?))
    }

    /// Does what Ruby does as a program ends: runs the `at_exit` blocks, and then every finalizer
    /// that is left. The blocks see the exception that ended the latest entry, if one did, as `$!`.
    /// Dropping a VM runs no Ruby code.
    pub fn finish(&mut self) -> Result<(), Error> {
        let ending = self.ending.take();
        self.enter(|scope| {
            let ending = ending.map_or(Ok(Value::NIL), |exception| scope.get(&exception))?;
            let result = scope.call(scope.main(), "__run_at_exit", &[ending]);
            scope.guard(builtins::run_all_finalizers);
            result.map(drop)
        })
    }

    /// The heap, for its statistics and its event log.
    pub fn heap(&self) -> &Heap {
        &self.heap
    }

    /// Frees and drops every object that is unreachable. Ruby's finalizers run in a later entry.
    ///
    /// # Panics
    ///
    /// If the VM is poisoned.
    pub fn collect(&mut self) {
        self.with_context(|cx, _| cx.clear_method_cache());
        self.heap.collect();
    }

    /// Whether a panic has left the VM unusable. It can still be dropped.
    pub fn is_poisoned(&self) -> bool {
        self.health.is_poisoned.get()
    }

    fn with_context<R>(&mut self, body: impl for<'h> FnOnce(&Context<'h>, &Rc<Health>) -> R) -> R {
        let Self { state, heap, health, .. } = self;
        health.check();
        // SAFETY: the VM's own code keeps the rule of `run`, and a host's gets only pinned values.
        // `&mut self` keeps the state registered and rules out another context.
        unsafe { heap.run(|mu| Context::enter(mu, state.get(mu), |cx| body(cx, health))) }
    }
}

impl Default for Vm {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Vm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vm").field("is_poisoned", &self.is_poisoned()).finish_non_exhaustive()
    }
}

static_assertions::assert_not_impl_any!(Vm: Send, Sync);
