//! `Symbol`, and how symbols are written.

use super::string::quote;
use crate::model::{Block, Symbol, Value};
use crate::runtime::{Context, Outcome};

const OPERATORS: [&str; 28] = [
    "+", "-", "*", "/", "%", "**", "+@", "-@", "~", "!", "&", "|", "^", "<<", ">>", "<", "<=", ">",
    ">=", "==", "!=", "===", "<=>", "=~", "!~", "[]", "[]=", "`",
];

/// Defines methods that ask the symbol's name, and then pass the answer through `$finish`.
macro_rules! delegate {
    ($cx:expr, $finish:expr, $($name:literal $arity:expr),+) => {
        $($cx.define($cx.classes.symbol, $name, $arity, |cx, this, arguments, _| {
            $finish(cx, cx.call(name(cx, this)?, cx.intern($name), arguments)?)
        });)+
    };
}

pub(super) fn install(cx: &Context<'_>) {
    let class = cx.classes.symbol;
    for method in ["to_s", "id2name"] {
        cx.define(class, method, 0, |cx, this, _, _| name(cx, this));
    }
    cx.define(class, "name", 0, |cx, this, _, _| Ok(name(cx, this)?.freeze()));
    cx.define(class, "to_sym", 0, |_, this, _, _| Ok(this));
    cx.define(class, "inspect", 0, |cx, this, _, _| {
        Ok(cx.new_string(cx.inspect_symbol(symbol(cx, this)?)).into())
    });
    for method in ["==", "==="] {
        cx.define(class, method, 1, |_, this, arguments, _| Ok((this == arguments[0]).into()));
    }
    cx.define(class, "<=>", 1, |cx, this, arguments, _| {
        let ours = cx.name_of(symbol(cx, this)?);
        Ok(arguments[0].as_symbol().map(|other| ours.cmp(&cx.name_of(other)) as i32).into())
    });
    cx.define(class, "casecmp", 1, |cx, this, arguments, _| {
        compare_names(cx, this, "casecmp", arguments[0])
    });
    cx.define(class, "casecmp?", 1, |cx, this, arguments, _| {
        compare_names(cx, this, "casecmp?", arguments[0])
    });
    delegate!(cx, |_, answer| Ok(answer), "length" 0, "size" 0, "empty?" 0, "[]" 1..=2, "slice" 1..=2, "start_with?" 0.., "end_with?" 0..);
    delegate!(cx, intern, "upcase" 0..=1, "downcase" 0..=1, "capitalize" 0..=1, "swapcase" 0..=1, "succ" 0, "next" 0);
    cx.define_private(class, "__procs", 0, procs);
}

fn symbol<'h>(cx: &Context<'h>, this: Value<'h>) -> Outcome<'h, Symbol> {
    this.as_symbol().ok_or_else(|| {
        cx.type_error(format!(
            "wrong argument type {} (expected Symbol)",
            cx.special_or_class(this)
        ))
    })
}

fn name<'h>(cx: &Context<'h>, this: Value<'h>) -> Outcome<'h> {
    Ok(cx.new_string(&*cx.name_of(symbol(cx, this)?)).into())
}

fn intern<'h>(cx: &Context<'h>, name: Value<'h>) -> Outcome<'h> {
    Ok(cx.to_symbol(name)?.into())
}

fn compare_names<'h>(
    cx: &Context<'h>,
    this: Value<'h>,
    method: &str,
    other: Value<'h>,
) -> Outcome<'h> {
    match other.as_symbol() {
        Some(_) => cx.call(name(cx, this)?, cx.intern(method), &[name(cx, other)?]),
        None => Ok(Value::NIL),
    }
}

/// The hash in which `to_proc` keeps its results.
fn procs<'h>(cx: &Context<'h>, _: Value<'h>, _: &[Value<'h>], _: Block<'h>) -> Outcome<'h> {
    let key = cx.intern("#symbol_procs");
    Ok(cx.registry.get(cx.mu, &key).unwrap_or_else(|| {
        let procs = cx.new_hash().into();
        cx.registry.insert(cx.mu, key, procs);
        procs
    }))
}

impl Context<'_> {
    /// What `Symbol#inspect` gives.
    pub(crate) fn inspect_symbol(&self, symbol: Symbol) -> String {
        let name = self.name_of(symbol);
        if needs_no_quotes(&name) {
            format!(":{name}")
        } else {
            format!(":{}", quote(name.as_bytes()))
        }
    }

    /// A symbol as it is written before the colon of a hash key.
    pub(crate) fn inspect_key(&self, symbol: Symbol) -> String {
        let name = self.name_of(symbol);
        let is_label = is_identifier(name.strip_suffix(['?', '!']).unwrap_or(&name));
        if is_label { name.to_string() } else { quote(name.as_bytes()).to_string() }
    }
}

fn is_identifier(name: &str) -> bool {
    let is_part = |part: char| {
        part == '_' || part.is_ascii_alphanumeric() || !part.is_ascii() && !part.is_control()
    };
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_part)
}

fn needs_no_quotes(name: &str) -> bool {
    match name.as_bytes() {
        [b'$', special] if b"~*$?!@/\\;,.=:<>\"&`'+0".contains(special) => true,
        [b'$', b'-', option] => option.is_ascii_alphanumeric() || *option == b'_',
        [b'$', b'1'..=b'9', digits @ ..] => digits.iter().all(u8::is_ascii_digit),
        [b'@', b'@', ..] => is_identifier(&name[2..]),
        [b'@' | b'$', ..] => is_identifier(&name[1..]),
        _ => {
            is_identifier(name.strip_suffix(['?', '!', '=']).unwrap_or(name))
                || OPERATORS.contains(&name)
        }
    }
}
