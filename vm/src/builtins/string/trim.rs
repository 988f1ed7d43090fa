//! Removing characters from the ends of a string.

use super::{Change, utf8};
use crate::model::Value;
use crate::runtime::Context;

pub(super) fn install(cx: &Context<'_>) {
    define_with_bang!(cx, "strip", 0, |_, string, _, _| {
        let end = stripped_end(string.bytes());
        Ok(Change::Keep(stripped_start(&string.bytes()[..end])..end))
    });
    define_with_bang!(cx, "lstrip", 0, |_, string, _, _| Ok(Change::Keep(
        stripped_start(string.bytes())..string.bytes().len()
    )));
    define_with_bang!(cx, "rstrip", 0, |_, string, _, _| Ok(Change::Keep(
        0..stripped_end(string.bytes())
    )));
    define_with_bang!(cx, "chomp", 0..=1, |cx, string, arguments, _| {
        let ending = match arguments.first() {
            None => b"\n",
            Some(&Value::NIL) => return Ok(Change::Nothing),
            Some(&ending) => cx.to_str(ending)?.bytes(),
        };
        Ok(Change::Keep(0..chomped_len(string.bytes(), ending)))
    });
    define_with_bang!(cx, "chop", 0, |_, string, _, _| {
        let bytes = string.bytes();
        Ok(Change::Keep(
            0..bytes.len() - if bytes.ends_with(b"\r\n") { 2 } else { utf8::last_width(bytes) },
        ))
    });
    define_with_bang!(cx, "delete_prefix", 1, |cx, string, arguments, _| {
        let (prefix, bytes) = (cx.to_str(arguments[0])?.bytes(), string.bytes());
        Ok(if utf8::starts_with(bytes, prefix) {
            Change::Keep(prefix.len()..bytes.len())
        } else {
            Change::Nothing
        })
    });
    define_with_bang!(cx, "delete_suffix", 1, |cx, string, arguments, _| {
        let (suffix, bytes) = (cx.to_str(arguments[0])?.bytes(), string.bytes());
        Ok(if utf8::ends_with(bytes, suffix) {
            Change::Keep(0..bytes.len() - suffix.len())
        } else {
            Change::Nothing
        })
    });
}

fn is_kept(byte: &u8) -> bool {
    *byte != 0 && !utf8::is_space(*byte)
}

fn stripped_start(bytes: &[u8]) -> usize {
    bytes.iter().position(is_kept).unwrap_or(bytes.len())
}

fn stripped_end(bytes: &[u8]) -> usize {
    bytes.iter().rposition(is_kept).map_or(0, |last| last + 1)
}

/// The length without `ending`. A newline stands for any line ending, and nothing for a run of them.
pub(super) fn chomped_len(mut bytes: &[u8], ending: &[u8]) -> usize {
    match (ending, bytes) {
        (b"", _) => {
            while let [rest @ .., b'\r', b'\n'] | [rest @ .., b'\n'] = bytes {
                bytes = rest;
            }
            bytes.len()
        }
        (b"\n", [rest @ .., b'\r', b'\n'] | [rest @ .., b'\n' | b'\r']) => rest.len(),
        _ if utf8::ends_with(bytes, ending) => bytes.len() - ending.len(),
        _ => bytes.len(),
    }
}
