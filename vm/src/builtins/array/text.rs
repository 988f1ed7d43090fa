//! An array as text.

use crate::model::{Array, ArrayData, Block, RubyString, StringData, Symbol, Value};
use crate::runtime::{Context, Outcome};

pub(super) fn install(cx: &Context<'_>) {
    let array = cx.classes.array;
    cx.define(array, "inspect", 0, inspect);
    cx.define(array, "to_s", 0, inspect);
    cx.define(array, "join", 0..=1, join);
}

fn inspect<'h>(
    cx: &Context<'h>,
    receiver: Value<'h>,
    _: &[Value<'h>],
    _: Block<'h>,
) -> Outcome<'h> {
    let array = cx.this::<ArrayData<'h>>(receiver)?;
    let text = cx.guard_recursion(Symbol::INSPECT, receiver, Value::NIL, || {
        let text = cx.new_string("[");
        for (index, value) in array.iter().enumerate() {
            if index > 0 {
                cx.append_bytes(text, b", ")?;
            }
            cx.append_bytes(text, cx.inspect(value)?.bytes())?;
        }
        cx.append_bytes(text, b"]").map(|()| text)
    })?;
    Ok(text.unwrap_or_else(|| cx.new_string("[...]")).into())
}

pub(super) fn join<'h>(
    cx: &Context<'h>,
    receiver: Value<'h>,
    arguments: &[Value<'h>],
    _: Block<'h>,
) -> Outcome<'h> {
    let array = cx.this::<ArrayData<'h>>(receiver)?;
    let separator =
        arguments.first().and_then(|separator| separator.non_nil()).filter(|_| array.len() > 0);
    let (separator, text) =
        (separator.map(|separator| cx.to_str(separator)).transpose()?, cx.new_string(""));
    write_joined(cx, text, array, separator)?;
    Ok(text.into())
}

fn write_joined<'h>(
    cx: &Context<'h>,
    text: RubyString<'h>,
    array: Array<'h>,
    separator: Option<RubyString<'h>>,
) -> Outcome<'h, ()> {
    cx.check_native_stack()?;
    for (index, value) in array.iter().enumerate() {
        if let Some(separator) = separator.filter(|_| index > 0) {
            cx.append_bytes(text, separator.bytes())?;
        }
        let is_object = value.as_base().is_some();
        if is_object
            && let Some(string) = cx.try_convert::<StringData<'h>>(value, Symbol::TO_STR)?
        {
            cx.append_bytes(text, string.bytes())?;
        } else if is_object
            && let Some(inner) = cx.try_convert::<ArrayData<'h>>(value, Symbol::TO_ARY)?
        {
            cx.guard_recursion(Symbol::TO_ARY, value, Value::NIL, || {
                write_joined(cx, text, inner, separator)
            })?
            .ok_or_else(|| cx.argument_error("recursive array join"))?;
        } else {
            cx.append_bytes(text, cx.to_s(value)?.bytes())?;
        }
    }
    Ok(())
}
