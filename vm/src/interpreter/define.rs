//! The instructions that define methods, classes and modules.

use std::rc::Rc;

use mmgc::Gc;

use super::call::{Arguments, Keywords};
use crate::bytecode::Body;
use crate::model::{
    Block, CodeData, DefaultVisibility, MethodBody, Module, ModuleData, Scope, Symbol, Value,
    Visibility,
};
use crate::runtime::{Context, Outcome};

const PUBLIC: DefaultVisibility = DefaultVisibility::Plain(Visibility::Public);

impl<'h> Context<'h> {
    fn child(&self, index: u32) -> (Rc<Body>, Symbol) {
        let child = self.frame().code().body.borrow().children[index as usize].clone();
        let name = self.intern(&child.name);
        (child, name)
    }

    fn current_scope(&self) -> Scope<'h> {
        self.caller_scope().unwrap_or(self.frame().code().scope)
    }

    /// The module that `def`, `alias` and `undef` act on.
    pub(super) fn definee(&self) -> Outcome<'h, Module<'h>> {
        let scope = self.current_scope();
        if scope.is_singleton {
            self.singleton_class(scope.target)
        } else {
            self.as_scope(scope.target)
        }
    }

    /// A value that is written before `::`.
    pub(super) fn as_scope(&self, value: Value<'h>) -> Outcome<'h, Module<'h>> {
        match value.cast() {
            Some(module) => Ok(module),
            None => {
                Err(self
                    .type_error(format!("{} is not a class/module", self.inspect(value)?.text())))
            }
        }
    }

    /// `def`, for one object if there is one.
    pub(super) fn define_method(&self, child: u32, object: Option<Value<'h>>) -> Outcome<'h> {
        let (module, visibility) = match object {
            Some(object) => (self.singleton_class(object)?, PUBLIC),
            None => (
                self.definee()?,
                self.caller_scope().map_or(PUBLIC, |scope| scope.visibility.get()),
            ),
        };
        let (body, name) = self.child(child);
        let code = self.mu.alloc(CodeData::new(body, self.current_scope(), None));
        self.add_method(module, name, MethodBody::Code(code), visibility)?;
        Ok(name.into())
    }

    /// The class or module that is being reopened, if the name is taken.
    fn reopened(
        &self,
        scope: Module<'h>,
        name: Symbol,
        is_class: bool,
    ) -> Outcome<'h, Option<Module<'h>>> {
        let existing = match Gc::ptr_eq(scope, self.classes.object) {
            true => self.inherited_constant(scope, name),
            false => scope.constants.get(self.mu, &name),
        };
        let Some(existing) = existing else { return Ok(None) };
        match existing.cast::<ModuleData<'h>>().filter(|module| module.is_class == is_class) {
            None => Err(self.type_error(format!(
                "{} is not a {}",
                self.name_of(name),
                if is_class { "class" } else { "module" }
            ))),
            module => Ok(module),
        }
    }

    pub(super) fn open_class(
        &self,
        child: u32,
        scope: Value<'h>,
        superclass: Option<Value<'h>>,
    ) -> Outcome<'h, ()> {
        let (scope, (body, name)) = (self.as_scope(scope)?, self.child(child));
        superclass.map(|superclass| self.as_superclass(superclass)).transpose()?;
        let class = match self.reopened(scope, name, true)? {
            Some(class)
                if superclass.is_none_or(|superclass| superclass == class.superclass.into()) =>
            {
                class
            }
            Some(_) => {
                return Err(self
                    .type_error(format!("superclass mismatch for class {}", self.name_of(name))));
            }
            None => {
                let superclass = superclass.unwrap_or(self.classes.object.into());
                let class = self.new_class(superclass)?;
                self.assign_constant(scope, name, class.into())?;
                self.call_hook(superclass, "inherited", class.into())?;
                class
            }
        };
        self.enter_module(class, body)
    }

    pub(super) fn open_module(&self, child: u32, scope: Value<'h>) -> Outcome<'h, ()> {
        let (scope, (body, name)) = (self.as_scope(scope)?, self.child(child));
        let existing = self.reopened(scope, name, false)?;
        let module = existing.unwrap_or_else(|| self.new_module());
        if existing.is_none() {
            self.assign_constant(scope, name, module.into())?;
        }
        self.enter_module(module, body)
    }

    pub(super) fn open_singleton_class(&self, child: u32, object: Value<'h>) -> Outcome<'h, ()> {
        self.enter_module(self.singleton_class(object)?, self.child(child).0)
    }

    fn enter_module(&self, module: Module<'h>, body: Rc<Body>) -> Outcome<'h, ()> {
        let scope = self.mu.alloc(Self::scope_data(module.into(), Some(self.current_scope())));
        let call = Arguments::new(self.sp(), 0, Keywords::None, Block::NONE);
        self.push(module.into());
        self.enter_body(call, body, scope)
    }
}
