//! Runs code. Values sit in local variables across allocations, and nothing roots them.

use std::io::Write;

use mmgc::{Gc, GcCell, Mutator};

use crate::Result;
use crate::builtins::Builtin;
use crate::compile::{Code, Expression, Variable};
use crate::value::{Closure, Frame, Symbol, Value};

/// How far evaluation may nest. Tail calls do not count.
const MAX_DEPTH: usize = 10_000;

/// The native stack that so many levels need, with room to spare in a debug build.
pub const STACK_BYTES: usize = MAX_DEPTH * (32 << 10);

/// A builtin takes up to this many arguments from the native stack.
const FEW_ARGUMENTS: usize = 4;

pub struct Interpreter<'a, 'h> {
    pub mu: &'a Mutator<'h>,
    pub output: &'a mut dyn Write,
}

impl<'h> Interpreter<'_, 'h> {
    /// Most operands are variables or constants, which are worth answering without a call.
    #[inline]
    pub fn eval(
        &mut self,
        code: Code<'h>,
        frame: Option<Frame<'h>>,
        depth: usize,
    ) -> Result<Value<'h>> {
        match *code {
            Expression::Constant(value) => Ok(value),
            Expression::Get(Variable::Local { frames_out, index }) => {
                Ok(local(frame, frames_out, index).get())
            }
            Expression::Get(Variable::Global(symbol)) => global(symbol),
            _ if depth == MAX_DEPTH => Err("recursion is too deep".into()),
            _ => self.eval_compound(code, frame, depth + 1),
        }
    }

    /// Whatever is in tail position goes round the loop, and so takes no native stack.
    fn eval_compound(
        &mut self,
        mut code: Code<'h>,
        mut frame: Option<Frame<'h>>,
        depth: usize,
    ) -> Result<Value<'h>> {
        let mu = self.mu;
        loop {
            code = match *code {
                Expression::Constant(_) | Expression::Get(_) => {
                    return self.eval(code, frame, depth);
                }
                Expression::Set(variable, value) => {
                    let value = self.eval(value, frame, depth)?;
                    match variable {
                        Variable::Local { frames_out, index } => {
                            local(frame, frames_out, index).set(mu, value);
                        }
                        Variable::Global(symbol) => {
                            global(symbol)?;
                            symbol.global.set(mu, Some(value));
                        }
                    }
                    return Ok(Value::Nil);
                }
                Expression::Define(symbol, value) => {
                    symbol.global.set(mu, Some(self.eval(value, frame, depth)?));
                    return Ok(Value::Nil);
                }
                Expression::If(test, then, otherwise) => {
                    if self.eval(test, frame, depth)?.is_true() { then } else { otherwise }
                }
                Expression::Or(first, rest) => match self.eval(first, frame, depth)? {
                    value if value.is_true() => return Ok(value),
                    _ => rest,
                },
                Expression::Sequence(first, rest) => {
                    self.eval(first, frame, depth)?;
                    rest
                }
                Expression::Lambda(lambda) => {
                    return Ok(Value::Closure(mu.alloc(Closure { lambda, outer: frame })));
                }
                Expression::NamedLambda(lambda) => {
                    let own = new_frame(mu, frame, 1);
                    let closure = Value::Closure(mu.alloc(Closure { lambda, outer: Some(own) }));
                    own.0[0].set(mu, closure);
                    return Ok(closure);
                }
                Expression::Call(callee, arguments) => match self.eval(callee, frame, depth)? {
                    Value::Closure(closure) => {
                        check_arity(closure.lambda.arity, arguments.len())?;
                        let inner = new_frame(mu, closure.outer, arguments.len());
                        for (slot, &argument) in inner.0.iter().zip(arguments.iter()) {
                            slot.set(mu, self.eval(argument, frame, depth)?);
                        }
                        frame = Some(inner);
                        closure.lambda.body
                    }
                    Value::Builtin(builtin) => {
                        return self.call_builtin(builtin, &arguments, frame, depth);
                    }
                    other => return Err(format!("expected a function, got {other}")),
                },
            }
        }
    }

    fn call_builtin(
        &mut self,
        builtin: &Builtin,
        arguments: &[Code<'h>],
        frame: Option<Frame<'h>>,
        depth: usize,
    ) -> Result<Value<'h>> {
        let (mu, count) = (self.mu, arguments.len());
        let mut call = |values: &mut [Value<'h>]| {
            for (value, &argument) in values.iter_mut().zip(arguments) {
                *value = self.eval(argument, frame, depth)?;
            }
            check_arity(builtin.arity.unwrap_or(count), count)
                .and_then(|()| (builtin.run)(self, values))
                .map_err(|error| format!("`{}`: {error}", builtin.name))
        };
        if count <= FEW_ARGUMENTS {
            call(&mut [Value::Nil; FEW_ARGUMENTS][..count])
        } else {
            // A `Vec` would hide the first arguments from a collection that a later one starts.
            mu.with_scratch(|arena| call(arena.alloc_slice_fill_copy(count, Value::Nil)))
        }
    }
}

/// The slots are filled afterwards, since nothing is collected while an initialiser runs.
fn new_frame<'h>(mu: &Mutator<'h>, outer: Option<Frame<'h>>, slots: usize) -> Frame<'h> {
    Frame(mu.alloc_with_header(outer, slots, |_| GcCell::new(Value::Nil)))
}

fn local<'h>(frame: Option<Frame<'h>>, frames_out: usize, index: usize) -> &'h GcCell<Value<'h>> {
    let frame = (0..frames_out).fold(frame, |frame, _| *frame?.0.header());
    &frame.expect("each scope has a frame").0.as_ref()[index]
}

fn global<'h>(symbol: Gc<'h, Symbol<'h>>) -> Result<Value<'h>> {
    symbol.global.get().ok_or_else(|| format!("`{}` is not defined", symbol.name))
}

fn check_arity(expected: usize, given: usize) -> Result<()> {
    if expected == given {
        return Ok(());
    }
    Err(format!("wrong number of arguments: expected {expected}, got {given}"))
}
