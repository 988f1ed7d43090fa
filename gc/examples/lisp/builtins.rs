//! The functions that are written in Rust.

use mmgc::{Gc, GcMap, GcVec, Str};

use crate::eval::Interpreter;
use crate::value::{Pair, Value};
use crate::{Result, print};

pub struct Builtin {
    pub name: &'static str,
    /// `None` allows any number of arguments.
    pub arity: Option<usize>,
    pub run: Run,
}

type Run = for<'h> fn(&mut Interpreter<'_, 'h>, &[Value<'h>]) -> Result<Value<'h>>;

const fn fixed(name: &'static str, arity: usize, run: Run) -> Builtin {
    Builtin { name, arity: Some(arity), run }
}

const fn variadic(name: &'static str, run: Run) -> Builtin {
    Builtin { name, arity: None, run }
}

pub static ALL: &[Builtin] = &[
    // Numbers and tests.
    variadic("+", |_, args| fold(0, args, i64::checked_add)),
    variadic("*", |_, args| fold(1, args, i64::checked_mul)),
    variadic("-", |_, args| match args {
        [first, rest @ ..] if !rest.is_empty() => fold(first.integer()?, rest, i64::checked_sub),
        _ => fold(0, args, i64::checked_sub),
    }),
    fixed("/", 2, |_, args| divide(args, i64::checked_div)),
    fixed("remainder", 2, |_, args| divide(args, i64::checked_rem)),
    fixed("=", 2, |_, args| compare(args, i64::eq)),
    fixed("<", 2, |_, args| compare(args, i64::lt)),
    fixed(">", 2, |_, args| compare(args, i64::gt)),
    fixed("eq?", 2, |_, args| Ok(Value::Boolean(args[0] == args[1]))),
    fixed("not", 1, |_, args| Ok(Value::Boolean(!args[0].is_true()))),
    fixed("null?", 1, |_, args| Ok(Value::Boolean(matches!(args[0], Value::Nil)))),
    fixed("pair?", 1, |_, args| Ok(Value::Boolean(matches!(args[0], Value::Pair(_))))),
    // Pairs.
    variadic("list", |lisp, args| Ok(Value::list(lisp.mu, args))),
    fixed("cons", 2, |lisp, args| Ok(Value::Pair(Pair::new(lisp.mu, args[0], args[1])))),
    fixed("car", 1, |_, args| Ok(args[0].pair()?.car.get())),
    fixed("cdr", 1, |_, args| Ok(args[0].pair()?.cdr.get())),
    fixed("set-car!", 2, |lisp, args| {
        args[0].pair()?.car.set(lisp.mu, args[1]);
        Ok(Value::Nil)
    }),
    fixed("set-cdr!", 2, |lisp, args| {
        args[0].pair()?.cdr.set(lisp.mu, args[1]);
        Ok(Value::Nil)
    }),
    // Vectors.
    variadic("vector", |lisp, args| {
        Ok(Value::Vector(lisp.mu.alloc(GcVec::from_slice(lisp.mu, args))))
    }),
    fixed("vector-length", 1, |_, args| Ok(length(args[0].vector()?.len()))),
    fixed("vector-push!", 2, |lisp, args| {
        args[0].vector()?.push(lisp.mu, args[1]);
        Ok(Value::Nil)
    }),
    fixed("vector-ref", 2, |_, args| Ok(element(args[0], args[1])?.1)),
    fixed("vector-set!", 3, |lisp, args| {
        args[0].vector()?.set(lisp.mu, element(args[0], args[1])?.0, args[2]);
        Ok(Value::Nil)
    }),
    // Tables. A missing key gives `#f`.
    fixed("table", 0, |lisp, _| Ok(Value::Table(lisp.mu.alloc(GcMap::new())))),
    fixed("table-count", 1, |_, args| Ok(length(args[0].table()?.len()))),
    fixed("table-ref", 2, |lisp, args| {
        Ok(args[0].table()?.get(lisp.mu, &args[1]).unwrap_or(Value::Boolean(false)))
    }),
    fixed("table-set!", 3, |lisp, args| {
        args[0].table()?.insert(lisp.mu, args[1], args[2]);
        Ok(Value::Nil)
    }),
    fixed("table-remove!", 2, |lisp, args| {
        Ok(args[0].table()?.remove(lisp.mu, &args[1]).unwrap_or(Value::Boolean(false)))
    }),
    // Text. `string` and `print` join the text of any values.
    variadic("string", |lisp, args| Ok(Value::String(lisp.mu.alloc_str(&print::text(args)?)))),
    fixed("string-length", 1, |_, args| Ok(length(args[0].string()?.chars().count()))),
    variadic("print", |lisp, args| {
        print::line(lisp.output, &print::text(args)?)?;
        Ok(Value::Nil)
    }),
];

fn fold<'h>(
    first: i64,
    rest: &[Value<'h>],
    operation: impl Fn(i64, i64) -> Option<i64>,
) -> Result<Value<'h>> {
    let step = |total, value: &Value<'h>| {
        operation(total, value.integer()?).ok_or_else(|| "integer overflow".into())
    };
    rest.iter().try_fold(first, step).map(Value::Integer)
}

fn divide<'h>(args: &[Value<'h>], operation: fn(i64, i64) -> Option<i64>) -> Result<Value<'h>> {
    match args[1] {
        Value::Integer(0) => Err("division by zero".into()),
        _ => fold(args[0].integer()?, &args[1..], operation),
    }
}

fn compare<'h>(args: &[Value<'h>], test: impl Fn(&i64, &i64) -> bool) -> Result<Value<'h>> {
    Ok(Value::Boolean(test(&args[0].integer()?, &args[1].integer()?)))
}

fn length<'h>(length: usize) -> Value<'h> {
    Value::Integer(length as i64)
}

/// Checks an index, and returns it with the element that is there.
fn element<'h>(vector: Value<'h>, index: Value<'h>) -> Result<(usize, Value<'h>)> {
    let (vector, index) = (vector.vector()?, index.integer()?);
    let found = usize::try_from(index).ok().and_then(|index| Some((index, vector.get(index)?)));
    found.ok_or_else(|| format!("no index {index} in a vector of length {}", vector.len()))
}

/// Defines a method that unwraps one kind of value, or says what it got instead.
macro_rules! expect {
    ($method:ident, $variant:ident, $description:literal, $type:ty) => {
        fn $method(self) -> Result<$type> {
            match self {
                Self::$variant(inner) => Ok(inner),
                _ => Err(format!("expected {}, got {self}", $description)),
            }
        }
    };
}

impl<'h> Value<'h> {
    expect!(integer, Integer, "an integer", i64);
    expect!(string, String, "a string", Gc<'h, Str>);
    expect!(pair, Pair, "a pair", Gc<'h, Pair<'h>>);
    expect!(vector, Vector, "a vector", Gc<'h, GcVec<'h, Self>>);
    expect!(table, Table, "a table", Gc<'h, GcMap<'h, Self, Self>>);
}
