//! Lisp's values, and the heap objects behind them.

use std::hash::{Hash, Hasher};

use mmgc::{Gc, GcCell, GcMap, GcVec, Mutator, Slice, Str, Trace};

use crate::builtins::Builtin;
use crate::compile::Lambda;

#[derive(Clone, Copy, Trace)]
pub enum Value<'h> {
    Nil,
    Boolean(bool),
    Integer(i64),
    String(Gc<'h, Str>),
    Symbol(Gc<'h, Symbol<'h>>),
    Pair(Gc<'h, Pair<'h>>),
    Vector(Gc<'h, GcVec<'h, Value<'h>>>),
    Table(Gc<'h, GcMap<'h, Value<'h>, Value<'h>>>),
    Closure(Gc<'h, Closure<'h>>),
    Builtin(&'static Builtin),
}

/// There is one symbol for each name, and it holds that name's global variable.
#[derive(Trace)]
pub struct Symbol<'h> {
    pub name: Gc<'h, Str>,
    pub global: GcCell<Option<Value<'h>>>,
}

/// A field that changes is a `GcCell`, whose `set` tells the collector.
#[derive(Trace)]
pub struct Pair<'h> {
    pub car: GcCell<Value<'h>>,
    pub cdr: GcCell<Value<'h>>,
}

impl<'h> Pair<'h> {
    pub fn new(mu: &Mutator<'h>, car: Value<'h>, cdr: Value<'h>) -> Gc<'h, Self> {
        mu.alloc(Self { car: GcCell::new(car), cdr: GcCell::new(cdr) })
    }
}

#[derive(Trace)]
pub struct Closure<'h> {
    pub lambda: Lambda<'h>,
    pub outer: Option<Frame<'h>>,
}

/// The variables of one call, in one object whose header is the enclosing frame.
#[derive(Clone, Copy, Trace)]
pub struct Frame<'h>(pub Gc<'h, Slice<GcCell<Value<'h>>, Option<Frame<'h>>>>);

impl<'h> Value<'h> {
    pub fn list(mu: &Mutator<'h>, items: &[Self]) -> Self {
        items.iter().rfold(Self::Nil, |list, &item| Self::Pair(Pair::new(mu, item, list)))
    }

    pub fn is_true(self) -> bool {
        !matches!(self, Self::Boolean(false))
    }

    /// What `eq?` and tables compare. Objects never move, so an address is an identity.
    fn identity(self) -> Identity<'h> {
        match self {
            Self::Nil => Identity::Nil,
            Self::Boolean(boolean) => Identity::Boolean(boolean),
            Self::Integer(integer) => Identity::Integer(integer),
            Self::String(string) => Identity::Text(string),
            Self::Symbol(symbol) => Identity::Address(Gc::as_ptr(symbol).addr()),
            Self::Pair(pair) => Identity::Address(Gc::as_ptr(pair).addr()),
            Self::Vector(vector) => Identity::Address(Gc::as_ptr(vector).addr()),
            Self::Table(table) => Identity::Address(Gc::as_ptr(table).addr()),
            Self::Closure(closure) => Identity::Address(Gc::as_ptr(closure).addr()),
            Self::Builtin(builtin) => Identity::Address(std::ptr::from_ref(builtin).addr()),
        }
    }
}

#[derive(PartialEq, Hash)]
enum Identity<'h> {
    Nil,
    Boolean(bool),
    Integer(i64),
    Text(Gc<'h, Str>),
    Address(usize),
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Value<'_> {}

impl Hash for Value<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}
