//! Turns lists into trees of code, with each variable resolved to its place.

use mmgc::bumpalo::{Bump, collections::Vec as ScratchVec};
use mmgc::{Gc, Mutator, Slice, Trace};

use crate::Result;
use crate::value::{Symbol, Value};

/// Code lives in the heap too, and is freed with the last closure that uses it.
pub type Code<'h> = Gc<'h, Expression<'h>>;

#[derive(Clone, Copy, Trace)]
pub enum Expression<'h> {
    Constant(Value<'h>),
    Get(Variable<'h>),
    Set(Variable<'h>, Code<'h>),
    Define(Gc<'h, Symbol<'h>>, Code<'h>),
    If(Code<'h>, Code<'h>, Code<'h>),
    Or(Code<'h>, Code<'h>),
    Sequence(Code<'h>, Code<'h>),
    Lambda(Lambda<'h>),
    /// A lambda that is closed over one more frame, which holds the closure itself.
    NamedLambda(Lambda<'h>),
    Call(Code<'h>, Gc<'h, Slice<Code<'h>>>),
}

#[derive(Clone, Copy, Trace)]
pub enum Variable<'h> {
    Local { frames_out: usize, index: usize },
    Global(Gc<'h, Symbol<'h>>),
}

#[derive(Clone, Copy, Trace)]
pub struct Lambda<'h> {
    pub arity: usize,
    pub body: Code<'h>,
}

pub fn top_level<'h>(mu: &Mutator<'h>, form: Value<'h>) -> Result<Code<'h>> {
    mu.with_scratch(|arena| Scope { mu, arena, names: &[], outer: None }.compile(form))
}

/// The names of one frame's variables.
#[derive(Clone, Copy)]
struct Scope<'a, 'h> {
    mu: &'a Mutator<'h>,
    /// Holds temporary lists of pointers, which a plain `Vec` would hide from the collector.
    arena: &'a Bump,
    names: &'a [Value<'h>],
    outer: Option<&'a Self>,
}

impl<'a, 'h> Scope<'a, 'h> {
    fn compile(&self, form: Value<'h>) -> Result<Code<'h>> {
        use Expression::{Call, Constant, Define, Get, If, NamedLambda, Or, Set};
        let (head, rest) = match form {
            Value::Pair(pair) => (pair.car.get(), self.items(pair.cdr.get())?),
            Value::Symbol(name) => return Ok(self.mu.alloc(Get(self.resolve(name)))),
            _ => return Ok(self.constant(form)),
        };
        let expression = match (keyword(head), rest) {
            ("quote", &[value]) => Constant(value),
            ("if", &[test, then, ref otherwise @ ..]) if otherwise.len() <= 1 => {
                If(self.compile(test)?, self.compile(then)?, self.body(otherwise)?)
            }
            ("define", _) if self.outer.is_some() => {
                return Err("`define` works only at the top level; use `let`".into());
            }
            ("define", &[Value::Symbol(name), value]) => Define(name, self.compile(value)?),
            ("define", &[Value::Pair(signature), ref body @ ..])
                if let Value::Symbol(name) = signature.car.get() =>
            {
                let lambda = self.lambda(self.items(signature.cdr.get())?, body)?;
                Define(name, self.mu.alloc(Expression::Lambda(lambda)))
            }
            ("set!", &[Value::Symbol(name), value]) => {
                Set(self.resolve(name), self.compile(value)?)
            }
            ("lambda", &[names, ref body @ ..]) => {
                Expression::Lambda(self.lambda(self.items(names)?, body)?)
            }
            ("let", &[name @ Value::Symbol(_), bindings, ref body @ ..]) => {
                let (names, values) = self.bindings(bindings)?;
                let lambda = self.inner(&[name]).lambda(names, body)?;
                Call(self.mu.alloc(NamedLambda(lambda)), self.arguments(values)?)
            }
            ("let", &[bindings, ref body @ ..]) => {
                let (names, values) = self.bindings(bindings)?;
                Call(
                    self.mu.alloc(Expression::Lambda(self.lambda(names, body)?)),
                    self.arguments(values)?,
                )
            }
            ("begin", _) => *self.body(rest)?,
            ("or", _) => *self.chain(rest, Value::Boolean(false), Or)?,
            ("and", _) => {
                let no = self.constant(Value::Boolean(false));
                *self.chain(rest, Value::Boolean(true), |test, rest| If(test, rest, no))?
            }
            ("cond", _) => *self.cond(rest)?,
            (keyword @ ("quote" | "if" | "define" | "set!" | "lambda" | "let"), _) => {
                return Err(format!("malformed `{keyword}`: {form}"));
            }
            _ => Call(self.compile(head)?, self.arguments(rest)?),
        };
        Ok(self.mu.alloc(expression))
    }

    fn resolve(&self, name: Gc<'h, Symbol<'h>>) -> Variable<'h> {
        let mut scopes = std::iter::successors(Some(self), |scope| scope.outer).enumerate();
        let local = scopes.find_map(|(frames_out, scope)| {
            let index = scope.names.iter().position(|&other| other == Value::Symbol(name))?;
            Some(Variable::Local { frames_out, index })
        });
        local.unwrap_or(Variable::Global(name))
    }

    fn inner<'b>(&'b self, names: &'b [Value<'h>]) -> Scope<'b, 'h> {
        Scope { names, outer: Some(self), ..*self }
    }

    fn lambda(&self, names: &[Value<'h>], body: &[Value<'h>]) -> Result<Lambda<'h>> {
        for (index, name) in names.iter().enumerate() {
            if !matches!(name, Value::Symbol(_)) || names[..index].contains(name) {
                return Err(format!("expected a new variable name, got {name}"));
            }
        }
        Ok(Lambda { arity: names.len(), body: self.inner(names).body(body)? })
    }

    fn cond(&self, clauses: &[Value<'h>]) -> Result<Code<'h>> {
        clauses.iter().try_rfold(self.constant(Value::Nil), |otherwise, &clause| {
            match *self.items(clause)? {
                [] | [_] => Err(format!("expected (test result), got {clause}")),
                [test, ref body @ ..] if keyword(test) == "else" => self.body(body),
                [test, ref body @ ..] => Ok(self.mu.alloc(Expression::If(
                    self.compile(test)?,
                    self.body(body)?,
                    otherwise,
                ))),
            }
        })
    }

    fn body(&self, forms: &[Value<'h>]) -> Result<Code<'h>> {
        self.chain(forms, Value::Nil, Expression::Sequence)
    }

    /// Joins each form to the rest, so that the last is in tail position.
    fn chain(
        &self,
        forms: &[Value<'h>],
        if_empty: Value<'h>,
        join: impl Fn(Code<'h>, Code<'h>) -> Expression<'h>,
    ) -> Result<Code<'h>> {
        let (&last, others) = forms.split_last().unwrap_or((&if_empty, &[]));
        others.iter().try_rfold(self.compile(last)?, |rest, &form| {
            Ok(self.mu.alloc(join(self.compile(form)?, rest)))
        })
    }

    fn constant(&self, value: Value<'h>) -> Code<'h> {
        self.mu.alloc(Expression::Constant(value))
    }

    fn arguments(&self, forms: &[Value<'h>]) -> Result<Gc<'h, Slice<Code<'h>>>> {
        let mut codes = ScratchVec::new_in(self.arena);
        for &form in forms {
            codes.push(self.compile(form)?);
        }
        Ok(self.mu.alloc_slice_copy(&codes))
    }

    /// Splits `((name value) ...)` into its names and its values.
    fn bindings(&self, list: Value<'h>) -> Result<(&'a [Value<'h>], &'a [Value<'h>])> {
        let mut columns = (ScratchVec::new_in(self.arena), ScratchVec::new_in(self.arena));
        for &binding in self.items(list)? {
            let &[name, value] = self.items(binding)? else {
                return Err(format!("expected (name value), got {binding}"));
            };
            columns.extend([(name, value)]);
        }
        Ok((columns.0.into_bump_slice(), columns.1.into_bump_slice()))
    }

    fn items(&self, mut list: Value<'h>) -> Result<&'a [Value<'h>]> {
        let mut items = ScratchVec::new_in(self.arena);
        while let Value::Pair(pair) = list {
            items.push(pair.car.get());
            list = pair.cdr.get();
        }
        match list {
            Value::Nil => Ok(items.into_bump_slice()),
            _ => Err(format!("expected a list, got {list}")),
        }
    }
}

fn keyword<'h>(form: Value<'h>) -> &'h str {
    if let Value::Symbol(symbol) = form { symbol.name.as_ref() } else { "" }
}
