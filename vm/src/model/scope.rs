//! What code closes over: lexical scopes, environments, blocks and procs.

use std::cell::Cell;

use mmgc::{Gc, GcCell, Slice, Trace};

use super::{Code, Kind, Object, Payload, Value, Visibility};

/// What a bare `private` or its kind has chosen for the methods that follow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DefaultVisibility {
    Plain(Visibility),
    ModuleFunction,
}

pub(crate) type Scope<'h> = Gc<'h, ScopeData<'h>>;

/// One level of `class`, `module` or evaluated block, which says where `def` puts its methods.
#[derive(Trace)]
pub(crate) struct ScopeData<'h> {
    /// A module or, for `instance_eval`, the object whose singleton class is meant.
    pub(crate) target: Value<'h>,
    pub(crate) is_singleton: bool,
    /// Whether it comes from evaluating a block. Constants ignore such scopes.
    pub(crate) is_evaluated: bool,
    pub(crate) outer: Option<Scope<'h>>,
    #[trace(skip)]
    pub(crate) visibility: Cell<DefaultVisibility>,
}

/// A frame's locals and the words that describe them, once a closure has captured them.
pub(crate) type Environment<'h> = Gc<'h, Slice<GcCell<Value<'h>>>>;

pub(crate) type Proc<'h> = Gc<'h, Object<'h, ProcData<'h>>>;

#[derive(Clone, Copy, Trace)]
pub(crate) struct ProcData<'h> {
    pub(crate) code: Code<'h>,
    pub(crate) receiver: Value<'h>,
    /// The environment that the block was written in, and that of the method around it.
    pub(crate) environment: Environment<'h>,
    pub(crate) method_environment: Environment<'h>,
    pub(crate) is_lambda: bool,
}

// SAFETY: it is the one type of its kind.
unsafe impl<'h> Payload<'h> for ProcData<'h> {
    const KIND: Kind = Kind::Proc;
}

/// The block of a call: none, a proc, a symbol, or a reference to the frame that is passing a
/// literal one. So it is valid only during that call; to keep it, make it a proc.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Block<'h>(pub(crate) Value<'h>);

impl Block<'_> {
    pub(crate) const NONE: Self = Self(Value::NIL);

    #[inline(always)]
    pub(crate) fn is_given(self) -> bool {
        self != Self::NONE
    }
}

impl<'h> From<Proc<'h>> for Block<'h> {
    fn from(proc: Proc<'h>) -> Self {
        Self(proc.into())
    }
}
