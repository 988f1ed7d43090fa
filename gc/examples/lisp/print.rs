//! Turns values into text, within limits that also stop a cycle.

use std::fmt::{self, Write};
use std::io;

use crate::Result;
use crate::read::MAX_NESTING;
use crate::value::Value;

const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_EXCERPT_BYTES: usize = 60;

pub fn line(output: &mut dyn io::Write, text: &str) -> Result<()> {
    writeln!(output, "{text}").map_err(|error| format!("cannot write the output: {error}"))
}

/// Joins the text of `values`. A string is quoted only inside another value.
pub fn text(values: &[Value<'_>]) -> Result<String> {
    let mut printer = Printer { text: String::new(), limit: MAX_TEXT_BYTES };
    let printed = values.iter().try_for_each(|&value| match value {
        Value::String(string) => printer.write_str(&string),
        _ => printer.value(value, 0),
    });
    printed.map_err(|_| "the value is cyclic, too deeply nested, or over 1 MiB of text")?;
    Ok(printer.text)
}

/// An excerpt, for error messages.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { text: String::new(), limit: MAX_EXCERPT_BYTES };
        let ellipsis = if printer.value(*self, 0).is_ok() { "" } else { "..." };
        write!(f, "{}{ellipsis}", printer.text)
    }
}

/// Fails once its text would pass its limit.
struct Printer {
    text: String,
    limit: usize,
}

impl Write for Printer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(self.limit - self.text.len());
        self.text.push_str(&text[..fits]);
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

impl Printer {
    fn value(&mut self, value: Value<'_>, depth: usize) -> fmt::Result {
        match value {
            _ if depth > MAX_NESTING => Err(fmt::Error),
            Value::Nil => self.write_str("()"),
            Value::Boolean(boolean) => self.write_str(if boolean { "#t" } else { "#f" }),
            Value::Integer(integer) => write!(self, "{integer}"),
            Value::String(string) => write!(self, "{string:?}"),
            Value::Symbol(symbol) => self.write_str(&symbol.name),
            Value::Table(table) => write!(self, "#<table of {}>", table.len()),
            Value::Closure(_) | Value::Builtin(_) => self.write_str("#<function>"),
            Value::Pair(_) => {
                let (mut rest, mut separator) = (value, "(");
                while let Value::Pair(pair) = rest {
                    self.write_str(separator)?;
                    self.value(pair.car.get(), depth + 1)?;
                    (rest, separator) = (pair.cdr.get(), " ");
                }
                if rest != Value::Nil {
                    self.write_str(" . ")?;
                    self.value(rest, depth + 1)?;
                }
                self.write_str(")")
            }
            Value::Vector(vector) => {
                self.write_str("#(")?;
                for (index, item) in vector.iter().enumerate() {
                    self.write_str(if index == 0 { "" } else { " " })?;
                    self.value(item, depth + 1)?;
                }
                self.write_str(")")
            }
        }
    }
}
