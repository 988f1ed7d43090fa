//! What particular exception classes know beyond their messages.

use super::initialize;
use crate::builtins::kernel::split_keywords;
use crate::model::{Block, MethodBody, Value, Visibility};
use crate::runtime::{Context, Outcome};

pub(super) fn install(cx: &Context<'_>) {
    let classes = &cx.classes;
    for (class, variable) in [
        (classes.name_error, "#name"),
        (classes.no_method_error, "#args"),
        (classes.local_jump_error, "#reason"),
        (classes.local_jump_error, "#exit_value"),
        (classes.stop_iteration, "#result"),
        (classes.system_exit, "#status"),
        (classes.uncaught_throw_error, "#tag"),
        (classes.uncaught_throw_error, "#value"),
        (classes.load_error, "#path"),
    ] {
        cx.define_body(
            class,
            &variable[1..],
            MethodBody::Reader(cx.intern(variable)),
            Visibility::Public,
        );
    }
    for class in [classes.name_error, classes.key_error, classes.frozen_error] {
        cx.define(class, "receiver", 0, |cx, this, _, _| required_detail(cx, this, "#receiver"));
    }
    cx.define(classes.key_error, "key", 0, |cx, this, _, _| required_detail(cx, this, "#key"));
    cx.define(classes.system_exit, "success?", 0, |cx, this, _, _| {
        Ok(cx.ivar(this, cx.intern("#status")).is_none_or(|status| status == 0.into()).into())
    });

    cx.define_private(classes.name_error, "initialize", 0.., |cx, this, arguments, _| {
        initialize_with(cx, this, arguments, &["#name"], ["#receiver"])
    });
    cx.define_private(classes.no_method_error, "initialize", 0.., |cx, this, arguments, _| {
        initialize_with(cx, this, arguments, &["#name", "#args"], ["#receiver"])
    });
    cx.define_private(classes.key_error, "initialize", 0.., |cx, this, arguments, _| {
        initialize_with(cx, this, arguments, &[], ["#receiver", "#key"])
    });
    cx.define_private(classes.frozen_error, "initialize", 0.., |cx, this, arguments, _| {
        initialize_with(cx, this, arguments, &[], ["#receiver"])
    });
    cx.define_private(classes.system_exit, "initialize", 0.., initialize_exit);
}

fn required_detail<'h>(cx: &Context<'h>, this: Value<'h>, variable: &str) -> Outcome<'h> {
    cx.ivar(this, cx.intern(variable))
        .ok_or_else(|| cx.argument_error(format!("no {} is available", &variable[1..])))
}

/// Takes a message, then the `positional` variables, and keywords that are named after the others.
fn initialize_with<'h, const N: usize>(
    cx: &Context<'h>,
    this: Value<'h>,
    arguments: &[Value<'h>],
    positional: &[&str],
    keywords: [&str; N],
) -> Outcome<'h> {
    let (arguments, values) =
        split_keywords(cx, arguments, keywords.map(|variable| &variable[1..]))?;
    let (message, details) = arguments
        .split_at(arguments.len().saturating_sub(positional.len()).max(arguments.len().min(1)));
    initialize(cx, this, message)?;
    let given =
        keywords.iter().zip(values).filter_map(|(variable, value)| Some((variable, value?)));
    for (variable, value) in positional.iter().zip(details.iter().copied()).chain(given) {
        cx.init_ivar(this, cx.intern(variable), value);
    }
    Ok(this)
}

/// The status that `true`, `false` or an integer stands for.
pub(in crate::builtins) fn exit_status(value: Value<'_>) -> Option<Value<'_>> {
    match value == Value::TRUE || value == Value::FALSE {
        true => Some(i32::from(!value.is_truthy()).into()),
        false => value.as_small().and(Some(value)),
    }
}

fn initialize_exit<'h>(
    cx: &Context<'h>,
    this: Value<'h>,
    arguments: &[Value<'h>],
    _: Block<'h>,
) -> Outcome<'h> {
    let status = arguments.first().and_then(|&first| exit_status(first));
    initialize(cx, this, &arguments[usize::from(status.is_some())..])?;
    cx.init_ivar(this, cx.intern("#status"), status.unwrap_or(0.into()));
    Ok(this)
}
