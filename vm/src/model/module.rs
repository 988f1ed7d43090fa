//! Classes and modules.

use std::cell::Cell;

use mmgc::{Gc, GcCell, GcMap, GcVec, Slice, Trace};

use super::{Kind, Method, Object, Payload, Symbol, Value};

/// A module or a class.
pub(crate) type Module<'h> = Gc<'h, Object<'h, ModuleData<'h>>>;

#[derive(Trace)]
pub(crate) struct ModuleData<'h> {
    pub(crate) is_class: bool,
    pub(crate) superclass: Option<Module<'h>>,
    /// The one instance of a singleton class.
    pub(crate) attached: Option<Value<'h>>,
    /// The kind of its instances.
    pub(crate) instances: Kind,
    /// A frozen string, or `nil`.
    pub(crate) name: GcCell<Value<'h>>,
    pub(crate) methods: GcMap<'h, Symbol, Method<'h>>,
    pub(crate) constants: GcMap<'h, Symbol, Value<'h>>,
    pub(crate) private_constants: GcMap<'h, Symbol, ()>,
    /// The modules that it has included itself, in that order.
    pub(crate) includes: GcVec<'h, Module<'h>>,
    /// The ancestors between it and its superclass, and the hierarchy's epoch when they were found.
    pub(crate) mixins: GcCell<Option<Gc<'h, Slice<Module<'h>, u64>>>>,
    /// Its `initialize`, and the methods' epoch when that was found.
    pub(crate) initializer: GcCell<Option<(Method<'h>, u64)>>,
    /// The most instance variables that an instance has had, which the next one gets room for.
    #[trace(skip)]
    pub(crate) expected_ivars: Cell<u32>,
}

// SAFETY: it is the one type of its kind.
unsafe impl<'h> Payload<'h> for ModuleData<'h> {
    const KIND: Kind = Kind::Module;
}

impl<'h> ModuleData<'h> {
    pub(crate) fn new(is_class: bool, superclass: Option<Module<'h>>) -> Self {
        Self {
            is_class,
            superclass,
            attached: None,
            instances: superclass.map_or(Kind::Plain, |superclass| superclass.instances),
            name: GcCell::new(Value::NIL),
            methods: GcMap::new(),
            constants: GcMap::new(),
            private_constants: GcMap::new(),
            includes: GcVec::new(),
            mixins: GcCell::new(None),
            initializer: GcCell::new(None),
            expected_ivars: Cell::new(0),
        }
    }
}
