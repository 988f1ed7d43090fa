//! Instance variables, by name.

use crate::model::{Block, Symbol, Value};
use crate::runtime::{Context, Outcome};

pub(super) fn install(cx: &Context<'_>) {
    let kernel = cx.classes.kernel;
    cx.define(kernel, "instance_variable_get", 1, |cx, this, arguments, _| {
        Ok(cx.ivar(this, variable_name(cx, this, arguments[0])?).into())
    });
    cx.define(kernel, "instance_variable_set", 2, |cx, this, arguments, _| {
        cx.set_ivar(this, variable_name(cx, this, arguments[0])?, arguments[1])
            .and(Ok(arguments[1]))
    });
    cx.define(kernel, "instance_variable_defined?", 1, |cx, this, arguments, _| {
        Ok(cx.ivar(this, variable_name(cx, this, arguments[0])?).is_some().into())
    });
    cx.define(kernel, "instance_variables", 0, |cx, this, _, _| {
        let names = cx.new_array(&[]);
        visible_names(cx, this).for_each(|name| names.push(cx.mu, name.into()));
        Ok(names.into())
    });
    cx.define(kernel, "remove_instance_variable", 1, remove);
}

/// The names of the variables that a program can see.
pub(super) fn visible_names<'h>(
    cx: &Context<'h>,
    object: Value<'h>,
) -> impl Iterator<Item = Symbol> {
    cx.ivar_names(object).into_iter().filter(|&name| cx.name_of(name).starts_with('@'))
}

fn variable_name<'h>(cx: &Context<'h>, this: Value<'h>, name: Value<'h>) -> Outcome<'h, Symbol> {
    let symbol = cx.to_symbol(name)?;
    let text = cx.name_of(symbol);
    if text.strip_prefix('@').is_some_and(crate::builtins::binding::is_identifier) {
        return Ok(symbol);
    }
    let message = format!("'{text}' is not allowed as an instance variable name");
    Err(cx.error_with(cx.classes.name_error, message, &[("#name", name), ("#receiver", this)]))
}

/// Layouts only grow, so the object starts again from its empty one.
fn remove<'h>(
    cx: &Context<'h>,
    this: Value<'h>,
    arguments: &[Value<'h>],
    _: Block<'h>,
) -> Outcome<'h> {
    let removed = variable_name(cx, this, arguments[0])?;
    cx.check_unfrozen(this)?;
    let (Some(base), Some(result)) = (this.as_base(), cx.ivar(this, removed)) else {
        let message = format!(
            "instance variable {} not defined for {}",
            cx.name_of(removed),
            cx.default_to_s(this)
        );
        return Err(cx.name_error(message, removed, this));
    };
    let (names, values) = (cx.ivar_names(this), cx.new_array(&[]));
    for &name in &names {
        values.push(cx.mu, cx.ivar(this, name).into());
        cx.init_ivar(this, name, Value::NIL);
    }
    let (_, slots) = cx.layouts.borrow().size(base.layout.get());
    base.slot.set(cx.mu, Value::NIL);
    base.layout.set(slots as u32);
    for (name, value) in names.into_iter().zip(values.iter()).filter(|&(name, _)| name != removed) {
        cx.init_ivar(this, name, value);
    }
    Ok(result)
}
