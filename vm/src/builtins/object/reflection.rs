//! Asking which methods an object has, and giving it more.

use std::collections::HashSet;

use crate::model::{Block, MethodBody, Module, ModuleData, Value, Visibility};
use crate::runtime::{Context, Outcome};

pub(super) fn install(cx: &Context<'_>) {
    let kernel = cx.classes.kernel;
    cx.define(kernel, "respond_to?", 1..=2, |cx, this, arguments, _| {
        let include_private = arguments.get(1).is_some_and(|all| all.is_truthy());
        Ok(cx.responds_to(this, cx.to_symbol(arguments[0])?, include_private)?.into())
    });
    cx.define_private(kernel, "respond_to_missing?", 2, |_, _, _, _| Ok(Value::FALSE));
    cx.define(kernel, "singleton_class", 0, |cx, this, _, _| Ok(cx.singleton_class(this)?.into()));
    cx.define(kernel, "define_singleton_method", 1..=2, |cx, this, arguments, block| {
        cx.call_with(
            cx.singleton_class(this)?.into(),
            cx.intern("define_method"),
            arguments,
            false,
            block,
        )
    });
    cx.define(kernel, "extend", 1.., extend);
    cx.define(kernel, "singleton_methods", 0..=1, |cx, this, arguments, _| {
        Ok(singleton_methods(cx, this, wants_all(arguments)))
    });
    cx.define(kernel, "methods", 0..=1, |cx, this, arguments, _| match wants_all(arguments) {
        true => Ok(method_names(cx, cx.ancestors(cx.class_of(this)), |visibility| {
            visibility != Visibility::Private
        })),
        false => Ok(singleton_methods(cx, this, false)),
    });
    cx.define(kernel, "public_methods", 0..=1, |cx, this, arguments, _| {
        Ok(methods(cx, this, arguments, Visibility::Public))
    });
    cx.define(kernel, "protected_methods", 0..=1, |cx, this, arguments, _| {
        Ok(methods(cx, this, arguments, Visibility::Protected))
    });
    cx.define(kernel, "private_methods", 0..=1, |cx, this, arguments, _| {
        Ok(methods(cx, this, arguments, Visibility::Private))
    });
}

fn wants_all(arguments: &[Value<'_>]) -> bool {
    arguments.first().is_none_or(|all| all.is_truthy())
}

fn extend<'h>(
    cx: &Context<'h>,
    this: Value<'h>,
    arguments: &[Value<'h>],
    _: Block<'h>,
) -> Outcome<'h> {
    let module = |value: Value<'h>| {
        let module = value.cast::<ModuleData<'h>>().filter(|module| !module.is_class);
        module.ok_or_else(|| {
            cx.type_error(format!(
                "wrong argument type {} (expected Module)",
                cx.special_or_class(value)
            ))
        })
    };
    arguments.iter().try_for_each(|&argument| module(argument).map(drop))?;
    let extend_object = cx.intern("extend_object");
    for &argument in arguments.iter().rev() {
        match cx.find_method(cx.class_of(argument), extend_object) {
            Some(_) => _ = cx.call(argument, extend_object, &[this])?,
            None => cx.include(cx.singleton_class(this)?, module(argument)?)?,
        }
        cx.call_hook(argument, "extended", this)?;
    }
    Ok(this)
}

fn singleton_methods<'h>(cx: &Context<'h>, this: Value<'h>, all: bool) -> Value<'h> {
    let modules = cx
        .ancestors(cx.class_of(this))
        .take_while(|module| !module.is_class || module.attached.is_some());
    method_names(cx, modules.take(if all { usize::MAX } else { 1 }), |visibility| {
        visibility != Visibility::Private
    })
}

/// Unless all are wanted, the list ends with the methods of the object's class.
fn methods<'h>(
    cx: &Context<'h>,
    this: Value<'h>,
    arguments: &[Value<'h>],
    wanted: Visibility,
) -> Value<'h> {
    let mut has_ended = false;
    let modules = cx.ancestors(cx.class_of(this)).take_while(|module| {
        let is_last = !wants_all(arguments) && module.is_class && module.attached.is_none();
        !std::mem::replace(&mut has_ended, is_last)
    });
    method_names(cx, modules, |visibility| visibility == wanted)
}

/// The nearest entry for each name decides whether it is listed.
fn method_names<'h>(
    cx: &Context<'h>,
    modules: impl Iterator<Item = Module<'h>>,
    is_wanted: impl Fn(Visibility) -> bool,
) -> Value<'h> {
    let (names, mut seen) = (cx.new_array(&[]), HashSet::new());
    for module in modules {
        for (name, method) in module.methods.iter() {
            if seen.insert(name)
                && !matches!(method.body, MethodBody::Undefined)
                && is_wanted(method.visibility)
            {
                names.push(cx.mu, name.into());
            }
        }
    }
    names.into()
}
