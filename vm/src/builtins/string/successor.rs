//! `succ`: counting in letters and digits.

use super::{Change, splice, utf8};
use crate::model::{Block, RubyString, Value};
use crate::runtime::{Context, Outcome};

pub(super) fn install(cx: &Context<'_>) {
    define_with_bang!(cx, "succ", 0, successor);
    define_with_bang!(cx, "next", 0, successor);
}

fn successor<'h>(
    cx: &Context<'h>,
    string: RubyString<'h>,
    _: &[Value<'h>],
    _: Block<'h>,
) -> Outcome<'h, Change<'h>> {
    let (bytes, next) = (string.bytes(), cx.new_string(string.bytes()));
    let is_alphanumeric =
        |character: &[u8]| utf8::decode(character).is_some_and(char::is_alphanumeric);
    // Other characters count only in a string that has nothing else.
    let only_alphanumerics = utf8::characters(bytes).any(is_alphanumeric);
    // Where the last character that wrapped round is, and what goes before it if no other follows.
    let mut carry: Option<(usize, u8)> = None;
    let mut start = bytes.len();
    while start > 0 {
        let end = start;
        start -= utf8::last_width(&bytes[..end]);
        let Some(character) = utf8::decode(&bytes[start..end]) else { continue };
        if only_alphanumerics && !character.is_alphanumeric() {
            continue;
        }
        // A carry crosses punctuation only between two letters or two digits.
        if carry.is_some_and(|(at, digit)| {
            at != end && digit.is_ascii_digit() != character.is_ascii_digit()
        }) {
            break;
        }
        let (wrapped, digit) = match character {
            '9' => (b'0', b'1'),
            'z' => (b'a', b'a'),
            'Z' => (b'A', b'A'),
            '\x7F' => (0, 1),
            _ => {
                let is_alike = |later: &char| !only_alphanumerics || later.is_alphanumeric();
                let Some(later) = (character..=char::MAX).skip(1).find(is_alike) else { continue };
                splice(cx, next, start..end, later.encode_utf8(&mut [0; 4]).as_bytes())?;
                return Ok(Change::Become(next));
            }
        };
        next.set_byte(cx.mu, start, wrapped);
        carry = Some((start, digit));
    }
    if let Some((at, digit)) = carry.or((!bytes.is_empty()).then_some((0, 1))) {
        splice(cx, next, at..at, &[digit])?;
    }
    Ok(Change::Become(next))
}
