//! An exception as the text that reports it. There is no highlighting.

use std::fmt::Write;

use super::causes;
use crate::model::{ArrayData, Block, StringData, Value};
use crate::runtime::{Context, Outcome};

/// How many frames are shown from the top and from the bottom of a stack that has overflowed.
const OVERFLOW_FRAMES: (usize, usize) = (9, 4);

pub(super) fn install(cx: &Context<'_>) {
    cx.define(cx.classes.exception, "detailed_message", 0..=1, detailed_message);
    cx.define(cx.classes.exception, "full_message", 0..=1, full_message);
}

fn detailed_message<'h>(
    cx: &Context<'h>,
    this: Value<'h>,
    _: &[Value<'h>],
    _: Block<'h>,
) -> Outcome<'h> {
    let message = cx.call(this, cx.intern("message"), &[])?.cast::<StringData<'h>>();
    let (mut text, class) = (
        message.map_or_else(String::new, |message| message.text().into_owned()),
        cx.class_name_of(this),
    );
    if text.is_empty() {
        text = if class == "RuntimeError" { "unhandled exception".into() } else { class };
    } else if !class.starts_with('#') {
        text.insert_str(text.find('\n').unwrap_or(text.len()), &format!(" ({class})"));
    }
    Ok(cx.new_string(text).into())
}

fn full_message<'h>(
    cx: &Context<'h>,
    this: Value<'h>,
    _: &[Value<'h>],
    _: Block<'h>,
) -> Outcome<'h> {
    let mut text = String::new();
    for exception in causes(cx, this) {
        describe(cx, exception, &mut text)?;
        if text.len() > StringData::LONGEST / 2 {
            return Err(cx.error(cx.classes.no_memory_error, "failed to allocate memory"));
        }
    }
    Ok(cx.new_string(text).into())
}

fn describe<'h>(cx: &Context<'h>, exception: Value<'h>, text: &mut String) -> Outcome<'h, ()> {
    let backtrace = cx.call(exception, cx.intern("backtrace"), &[])?.cast::<ArrayData<'h>>();
    let lines: Vec<_> = backtrace.map_or_else(Vec::new, |backtrace| {
        backtrace
            .iter()
            .filter_map(|line| Some(line.cast::<StringData<'h>>()?.text().into_owned()))
            .collect()
    });
    let keywords = cx.new_hash();
    cx.hash_set(keywords, cx.intern("highlight").into(), Value::FALSE)?;
    let message = cx.call_with(
        exception,
        cx.intern("detailed_message"),
        &[keywords.into()],
        true,
        Block::NONE,
    )?;
    let here =
        || cx.caller_location().map(|(file, line)| format!("{file}:{line}:in 'full_message'"));
    let place = lines.first().cloned().or_else(here).unwrap_or_default();
    let _ = write!(text, "{place}: {}", cx.to_s(message)?.text());
    if !text.ends_with('\n') {
        text.push('\n');
    }
    let (top, bottom) = OVERFLOW_FRAMES;
    let is_abridged = lines.len() > 2 * top && cx.is_a(exception, cx.classes.system_stack_error);
    let left_out = if is_abridged { top..lines.len() - bottom } else { 0..0 };
    for (index, line) in lines.iter().enumerate().skip(1) {
        if !left_out.contains(&index) {
            let _ = writeln!(text, "\tfrom {line}");
        } else if index == top {
            let _ = writeln!(text, "\t ... {} levels...", left_out.len());
        }
    }
    Ok(())
}
