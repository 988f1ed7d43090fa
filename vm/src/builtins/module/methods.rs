//! The methods of `Module` that define, change and list methods.

use std::collections::HashSet;

use super::array_of;
use super::constants::inherits;
use crate::builtins::binding::is_identifier;
use crate::model::Visibility::{self, Private, Protected, Public};
use crate::model::{
    ArrayData, Block, DefaultVisibility, MethodBody, Module, ModuleData, Symbol, Value,
};
use crate::runtime::{Context, Outcome};

pub(super) fn install(cx: &Context<'_>) {
    let module = cx.classes.module;
    for name in ["attr", "attr_reader"] {
        cx.define(module, name, 0.., |cx, this, names, _| attributes(cx, this, names, true, false));
    }
    cx.define(module, "attr_writer", 0.., |cx, this, names, _| {
        attributes(cx, this, names, false, true)
    });
    cx.define(module, "attr_accessor", 0.., |cx, this, names, _| {
        attributes(cx, this, names, true, true)
    });
    cx.define(module, "define_method", 1..=2, define_method);
    cx.define(module, "alias_method", 2, |cx, this, arguments, _| {
        let (new, old) = (cx.to_symbol(arguments[0])?, cx.to_symbol(arguments[1])?);
        cx.alias_method(cx.this(this)?, new, old).map(|()| new.into())
    });
    cx.define(module, "undef_method", 0.., |cx, this, names, _| {
        names
            .iter()
            .try_for_each(|&name| cx.undefine_method(cx.this(this)?, cx.to_symbol(name)?))
            .map(|()| this)
    });
    cx.define(module, "remove_method", 0.., |cx, this, names, _| {
        names
            .iter()
            .try_for_each(|&name| remove_method(cx, cx.this(this)?, cx.to_symbol(name)?))
            .map(|()| this)
    });
    install_visibility(cx);

    macro_rules! queries {
        ($($prefix:literal => $wanted:expr,)+) => {$(
            cx.define(module, concat!($prefix, "instance_methods"), 0..=1, |cx, this, arguments, _| {
                Ok(list(cx, cx.this(this)?, inherits(arguments, 0), $wanted))
            });
            cx.define(module, concat!($prefix, "method_defined?"), 1..=2, |cx, this, arguments, _| {
                let name = cx.to_symbol(arguments[0])?;
                Ok(has_method(cx, cx.this(this)?, name, inherits(arguments, 1), $wanted).into())
            });
        )+};
    }
    queries! {
        "" => &[Public, Protected],
        "public_" => &[Public],
        "protected_" => &[Protected],
        "private_" => &[Private],
    }
}

fn install_visibility(cx: &Context<'_>) {
    let module = cx.classes.module;
    cx.define_private(module, "public", 0.., |cx, this, names, _| {
        restrict(cx, cx.this(this)?, names, Public)
    });
    cx.define_private(module, "protected", 0.., |cx, this, names, _| {
        restrict(cx, cx.this(this)?, names, Protected)
    });
    cx.define_private(module, "private", 0.., |cx, this, names, _| {
        restrict(cx, cx.this(this)?, names, Private)
    });
    cx.define_private(module, "module_function", 0.., module_function);
    cx.define(module, "public_class_method", 0.., |cx, this, names, _| {
        set_visibilities(cx, cx.singleton_class(this)?, names, Public).map(|()| this)
    });
    cx.define(module, "private_class_method", 0.., |cx, this, names, _| {
        set_visibilities(cx, cx.singleton_class(this)?, names, Private).map(|()| this)
    });
}

/// What a bare `private` has chosen, if the caller is in the body of this very module.
fn default_visibility<'h>(cx: &Context<'h>, module: Value<'h>) -> DefaultVisibility {
    let scope = cx.caller_scope().filter(|scope| {
        scope.target == module && !scope.is_singleton && cx.caller_receiver() == module
    });
    scope.map_or(DefaultVisibility::Plain(Public), |scope| scope.visibility.get())
}

fn attributes<'h>(
    cx: &Context<'h>,
    this: Value<'h>,
    names: &[Value<'h>],
    reads: bool,
    writes: bool,
) -> Outcome<'h> {
    let (module, defined) = (cx.this(this)?, cx.new_array(&[]));
    let visibility = match default_visibility(cx, this) {
        DefaultVisibility::ModuleFunction => DefaultVisibility::Plain(Private),
        plain => plain,
    };
    for &name in names {
        let name = cx.to_symbol(name)?;
        let text = cx.name_of(name);
        if !is_identifier(&text) {
            return Err(cx.name_error(format!("invalid attribute name '{text}'"), name, this));
        }
        let variable = cx.intern(&format!("@{text}"));
        let reader = reads.then_some((name, MethodBody::Reader(variable)));
        let writer = writes.then(|| (cx.intern(&format!("{text}=")), MethodBody::Writer(variable)));
        for (name, body) in reader.into_iter().chain(writer) {
            cx.add_method(module, name, body, visibility)?;
            defined.push(cx.mu, name.into());
        }
    }
    Ok(defined.into())
}

fn define_method<'h>(
    cx: &Context<'h>,
    this: Value<'h>,
    arguments: &[Value<'h>],
    block: Block<'h>,
) -> Outcome<'h> {
    let name = cx.to_symbol(arguments[0])?;
    let proc = match arguments.get(1) {
        Some(&body) => body.cast().ok_or_else(|| {
            let given = cx.class_name_of(body);
            cx.type_error(format!(
                "wrong argument type {given} (expected Proc/Method/UnboundMethod)"
            ))
        })?,
        None => cx
            .block_to_lambda(block)?
            .ok_or_else(|| cx.argument_error("tried to create Proc object without a block"))?,
    };
    cx.add_method(cx.this(this)?, name, MethodBody::Proc(proc), default_visibility(cx, this))?;
    Ok(name.into())
}

fn remove_method<'h>(cx: &Context<'h>, module: Module<'h>, name: Symbol) -> Outcome<'h, ()> {
    cx.check_modifiable(module)?;
    if module
        .methods
        .get(cx.mu, &name)
        .is_none_or(|method| matches!(method.body, MethodBody::Undefined))
    {
        let message =
            format!("method '{}' not defined in {}", cx.name_of(name), cx.module_name(module));
        return Err(cx.name_error(message, name, module.into()));
    }
    cx.set_method(module, name, None);
    cx.announce_method(module, name, "removed")
}

/// Sets the default visibility if there are no names, and gives what `private` returns.
fn choose_default<'h>(
    cx: &Context<'h>,
    names: &[Value<'h>],
    default: DefaultVisibility,
) -> Value<'h> {
    match names {
        [] => {
            cx.caller_scope().inspect(|scope| scope.visibility.set(default));
            Value::NIL
        }
        &[name] => name,
        _ => cx.new_array(names).into(),
    }
}

fn restrict<'h>(
    cx: &Context<'h>,
    module: Module<'h>,
    names: &[Value<'h>],
    visibility: Visibility,
) -> Outcome<'h> {
    set_visibilities(cx, module, names, visibility)?;
    Ok(choose_default(cx, names, DefaultVisibility::Plain(visibility)))
}

fn set_visibilities<'h>(
    cx: &Context<'h>,
    module: Module<'h>,
    names: &[Value<'h>],
    visibility: Visibility,
) -> Outcome<'h, ()> {
    let set = |name| cx.set_visibility(module, cx.to_symbol(name)?, visibility);
    match names.first().and_then(|first| first.cast::<ArrayData<'h>>()) {
        Some(list) if names.len() == 1 => list.iter().try_for_each(set),
        _ => names.iter().copied().try_for_each(set),
    }
}

fn module_function<'h>(
    cx: &Context<'h>,
    this: Value<'h>,
    names: &[Value<'h>],
    _: Block<'h>,
) -> Outcome<'h> {
    let module = cx.this::<ModuleData<'h>>(this)?;
    for &name in names {
        let name = cx.to_symbol(name)?;
        let body = cx.existing_method(module, name)?.body;
        cx.set_visibility(module, name, Private)?;
        cx.add_method(cx.singleton_class(this)?, name, body, DefaultVisibility::Plain(Public))?;
    }
    Ok(choose_default(cx, names, DefaultVisibility::ModuleFunction))
}

fn has_method<'h>(
    cx: &Context<'h>,
    module: Module<'h>,
    name: Symbol,
    inherits: bool,
    wanted: &[Visibility],
) -> bool {
    (inherits || module.methods.contains_key(cx.mu, &name))
        && cx.find_method(module, name).is_some_and(|method| wanted.contains(&method.visibility))
}

fn list<'h>(
    cx: &Context<'h>,
    module: Module<'h>,
    inherits: bool,
    wanted: &[Visibility],
) -> Value<'h> {
    let (mut seen, mut names) = (HashSet::new(), Vec::new());
    for owner in cx.ancestors(module).take(if inherits { usize::MAX } else { 1 }) {
        names.extend(owner.methods.keys().filter(|&name| seen.insert(name)));
    }
    array_of(cx, names.into_iter().filter(|&name| has_method(cx, module, name, true, wanted)))
}
