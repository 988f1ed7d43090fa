//! Kernel's functions for control flow, conversion and looking at the caller.

mod loading;
mod process;

use crate::model::{
    Arity, ArrayData, Block, HashData, Native, RangeData, StringData, Symbol, Value,
};
use crate::runtime::{Context, Outcome, Throw, Unwinding};

/// The tags of the `catch` calls that are running.
const CATCH_TAGS: &str = "#catch tags";

pub(super) fn install(cx: &Context<'_>) {
    define_function(cx, "block_given?", 0, |cx, _, _, _| Ok(cx.caller_block().is_given().into()));
    define_function(cx, "__method__", 0, |cx, _, _, _| {
        Ok(cx.caller_method().map(|method| method.name).into())
    });
    define_function(cx, "caller", 0..=2, caller);
    define_function(cx, "catch", 0..=1, catch);
    define_function(cx, "throw", 1..=2, throw);
    define_function(cx, "Array", 1, array);
    define_function(cx, "Hash", 1, hash);
    define_function(cx, "String", 1, string);
    cx.define_private(cx.classes.kernel, "__no_enumerator", 0, |cx, _, _, _| {
        Err(cx.error(cx.classes.not_implemented_error, "external enumerators are not supported"))
    });
    loading::install(cx);
    process::install(cx);
}

/// Defines a private method of every object, which is also a public one of `Kernel` itself.
pub(super) fn define_function(
    cx: &Context<'_>,
    name: &str,
    arity: impl Into<Arity>,
    native: Native,
) {
    cx.define_function(cx.classes.kernel, name, arity, native);
}

/// Parts a native's positional arguments from the values of its keywords, and refuses any others.
/// It must come before any call into Ruby.
pub(super) fn split_keywords<'a, 'h, const N: usize>(
    cx: &Context<'h>,
    arguments: &'a [Value<'h>],
    names: [&str; N],
) -> Outcome<'h, (&'a [Value<'h>], [Option<Value<'h>>; N])> {
    let mut values = [None; N];
    let Some(keywords) = arguments
        .last()
        .filter(|_| cx.keywords_passed.get())
        .and_then(|last| last.cast::<HashData<'h>>())
    else {
        return Ok((arguments, values));
    };
    for (key, value) in keywords.entries.iter() {
        match names.iter().position(|name| key == cx.intern(name).into()) {
            Some(index) => values[index] = Some(value),
            None => {
                return Err(
                    cx.argument_error(format!("unknown keyword: {}", cx.inspect(key)?.text()))
                );
            }
        }
    }
    Ok((&arguments[..arguments.len() - 1], values))
}

fn caller<'h>(
    cx: &Context<'h>,
    _: Value<'h>,
    arguments: &[Value<'h>],
    _: Block<'h>,
) -> Outcome<'h> {
    let lines = cx.backtrace_lines(&cx.capture_backtrace());
    let count = |index: usize, default, what| match arguments
        .get(index)
        .and_then(|value| value.non_nil())
    {
        Some(value) => {
            let count = cx.to_i64(value)?;
            usize::try_from(count)
                .map_err(|_| cx.argument_error(format!("negative {what} ({count})")))
        }
        None => Ok(default),
    };
    let bounds = match arguments.first().and_then(|first| first.cast::<RangeData<'h>>()) {
        Some(range) => cx.range_bounds(range, lines.len())?,
        None => Some((count(0, 1, "level")?, count(1, usize::MAX, "size")?))
            .filter(|&(start, _)| start <= lines.len()),
    };
    Ok(bounds.map(|(start, len)| string_array(cx, lines.iter().skip(start).take(len))).into())
}

pub(super) fn string_array<'h>(
    cx: &Context<'h>,
    texts: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Value<'h> {
    let array = cx.new_array(&[]);
    texts.into_iter().for_each(|text| array.push(cx.mu, cx.new_string(text).into()));
    array.into()
}

fn catch<'h>(
    cx: &Context<'h>,
    _: Value<'h>,
    arguments: &[Value<'h>],
    block: Block<'h>,
) -> Outcome<'h> {
    let tag = arguments.first().copied().unwrap_or_else(|| cx.new_plain(cx.classes.object));
    let tags = cx.registered_table(CATCH_TAGS);
    let is_outermost = tags.entries.insert(cx.mu, tag, Value::NIL).is_none();
    let result = cx.call_block(block, &[tag]);
    if is_outermost {
        tags.entries.remove(cx.mu, &tag);
    }
    result.or_else(|Throw| match cx.take_unwinding() {
        Unwinding::Throw(thrown, value) if thrown == tag => Ok(value),
        other => Err(cx.unwind_with(other)),
    })
}

fn throw<'h>(cx: &Context<'h>, _: Value<'h>, arguments: &[Value<'h>], _: Block<'h>) -> Outcome<'h> {
    let (tag, value) = (arguments[0], arguments.get(1).copied().into());
    if cx.registered_table(CATCH_TAGS).entries.contains_key(cx.mu, &tag) {
        return Err(cx.unwind_with(Unwinding::Throw(tag, value)));
    }
    let message = format!("uncaught throw {}", cx.inspect(tag)?.text());
    Err(cx.error_with(
        cx.classes.uncaught_throw_error,
        message,
        &[("#tag", tag), ("#value", value)],
    ))
}

fn array<'h>(cx: &Context<'h>, _: Value<'h>, arguments: &[Value<'h>], _: Block<'h>) -> Outcome<'h> {
    for method in [Symbol::TO_ARY, Symbol::TO_A] {
        if let Some(array) = cx.try_convert::<ArrayData<'h>>(arguments[0], method)? {
            return Ok(array.into());
        }
    }
    Ok(cx.new_array(arguments).into())
}

fn hash<'h>(cx: &Context<'h>, _: Value<'h>, arguments: &[Value<'h>], _: Block<'h>) -> Outcome<'h> {
    let value = arguments[0];
    if value.is_nil() || value.cast::<ArrayData<'h>>().is_some_and(|array| array.get(0).is_none()) {
        return Ok(cx.new_hash().into());
    }
    let hash = cx.try_convert::<HashData<'h>>(value, Symbol::TO_HASH)?;
    hash.map(Value::from).ok_or_else(|| {
        cx.type_error(format!("can't convert {} into Hash", cx.class_name_of(value)))
    })
}

fn string<'h>(
    cx: &Context<'h>,
    _: Value<'h>,
    arguments: &[Value<'h>],
    _: Block<'h>,
) -> Outcome<'h> {
    for method in [Symbol::TO_STR, Symbol::TO_S] {
        if let Some(string) = cx.try_convert::<StringData<'h>>(arguments[0], method)? {
            return Ok(string.into());
        }
    }
    Err(cx.type_error(format!("can't convert {} into String", cx.class_name_of(arguments[0]))))
}
