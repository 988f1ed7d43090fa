//! Turns text into lists, and interns symbols.

use mmgc::{Gc, GcCell, GcMap, Mutator, Str};

use crate::Result;
use crate::value::{Pair, Symbol, Value};

/// Bounds the recursion of the reader, the compiler and the printer.
pub const MAX_NESTING: usize = 1_000;

pub struct Reader<'a, 'h> {
    mu: &'a Mutator<'h>,
    rest: &'a str,
    line: usize,
    symbols: Gc<'h, GcMap<'h, Gc<'h, Str>, Gc<'h, Symbol<'h>>>>,
}

impl<'a, 'h> Reader<'a, 'h> {
    pub fn new(mu: &'a Mutator<'h>, source: &'a str) -> Self {
        Self { mu, rest: source, line: 1, symbols: mu.alloc(GcMap::new()) }
    }

    pub fn intern(&self, name: &str) -> Gc<'h, Symbol<'h>> {
        self.symbols.get(self.mu, name).unwrap_or_else(|| {
            let name = self.mu.alloc_str(name);
            let symbol = self.mu.alloc(Symbol { name, global: GcCell::new(None) });
            self.symbols.insert(self.mu, name, symbol);
            symbol
        })
    }

    /// The next top-level form, and the line that it starts on.
    pub fn next_form(&mut self) -> Result<Option<(usize, Value<'h>)>> {
        self.peek().map(|_| Ok((self.line, self.form(0)?))).transpose()
    }

    fn form(&mut self, depth: usize) -> Result<Value<'h>> {
        let first = self.peek();
        let line = self.line;
        match first {
            _ if depth > MAX_NESTING => Err("lists are nested too deeply".into()),
            None => Err("expected a value before the end of the file".into()),
            Some(')') => Err("unexpected `)`".into()),
            Some('(') => return self.list(depth),
            Some('\'') => {
                self.take(1);
                let quote = Value::Symbol(self.intern("quote"));
                Ok(Value::list(self.mu, &[quote, self.form(depth + 1)?]))
            }
            Some('"') => self.string(),
            Some(_) => self.atom(),
        }
        .map_err(|error| format!("line {line}: {error}"))
    }

    fn list(&mut self, depth: usize) -> Result<Value<'h>> {
        let (mu, line) = (self.mu, self.line);
        self.take(1);
        // A cell works on the stack as well as in an object, so the first item is no special case.
        let list = GcCell::new(Value::Nil);
        let mut end = &list;
        while self.peek().ok_or_else(|| format!("line {line}: `(` is never closed"))? != ')' {
            let pair = Pair::new(mu, self.form(depth + 1)?, Value::Nil);
            end.set(mu, Value::Pair(pair));
            end = &pair.as_ref().cdr;
        }
        self.take(1);
        Ok(list.get())
    }

    fn string(&mut self) -> Result<Value<'h>> {
        let mut characters = self.rest[1..].chars();
        let mut text = String::new();
        loop {
            text.push(match characters.next().ok_or("the string is never closed")? {
                '"' => break,
                '\\' => match characters.next() {
                    Some('n') => '\n',
                    Some(escaped @ ('"' | '\\')) => escaped,
                    _ => return Err(r#"the only escapes are \n, \" and \\"#.into()),
                },
                character => character,
            });
        }
        self.take(self.rest.len() - characters.as_str().len());
        Ok(Value::String(self.mu.alloc_str(&text)))
    }

    fn atom(&mut self) -> Result<Value<'h>> {
        let word = self.take_until(|next| next.is_whitespace() || "()'\";".contains(next));
        let digits = word.strip_prefix(['+', '-']).unwrap_or(word);
        match word {
            "#t" | "#f" => Ok(Value::Boolean(word == "#t")),
            "." => Err("dotted lists are not supported; use `cons`".into()),
            _ if digits.starts_with(|first: char| first.is_ascii_digit()) => word
                .parse()
                .map(Value::Integer)
                .map_err(|_| format!("`{word}` is not a 64-bit integer")),
            _ => Ok(Value::Symbol(self.intern(word))),
        }
    }

    /// Skips spaces and comments, and returns the character after them.
    fn peek(&mut self) -> Option<char> {
        loop {
            self.take_until(|next| !next.is_whitespace());
            if !self.rest.starts_with(';') {
                return self.rest.chars().next();
            }
            self.take_until(|next| next == '\n');
        }
    }

    fn take_until(&mut self, stop: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(stop).unwrap_or(self.rest.len()))
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        self.line += taken.matches('\n').count();
        taken
    }
}
