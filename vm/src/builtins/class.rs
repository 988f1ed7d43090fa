//! `Class`.

use super::module::evaluate_body;
use crate::model::{Block, MethodBody, ModuleData, Value, Visibility};
use crate::runtime::{Context, Outcome};

pub(super) fn install(cx: &Context<'_>) {
    let classes = &cx.classes;
    let class = classes.class;
    cx.define_singleton(class, "new", 0..=1, new);
    cx.define_body(class, "new", MethodBody::New, Visibility::Public);
    cx.define(class, "allocate", 0, |cx, this, _, _| cx.allocate(cx.this(this)?));
    cx.define(class, "superclass", 0, |cx, this, _, _| {
        Ok(cx.this::<ModuleData<'_>>(this)?.superclass.into())
    });
    cx.define(class, "attached_object", 0, |cx, this, _, _| {
        let class = cx.this::<ModuleData<'_>>(this)?;
        class.attached.ok_or_else(|| {
            cx.type_error(format!("'{}' is not a singleton class", cx.module_name(class)))
        })
    });
    cx.define_private(class, "inherited", 1, |_, _, _, _| Ok(Value::NIL));
    for name in ["module_function", "append_features", "extend_object"] {
        cx.define_body(class, name, MethodBody::Undefined, Visibility::Private);
    }
    for literal in [
        classes.integer,
        classes.float,
        classes.symbol,
        classes.nil,
        classes.true_class,
        classes.false_class,
    ] {
        cx.define_body(
            cx.class_of(literal.into()),
            "new",
            MethodBody::Undefined,
            Visibility::Public,
        );
    }
}

fn new<'h>(
    cx: &Context<'h>,
    this: Value<'h>,
    arguments: &[Value<'h>],
    block: Block<'h>,
) -> Outcome<'h> {
    if this != cx.classes.class.into() {
        return cx.allocate(cx.this(this)?);
    }
    let superclass = arguments.first().copied().unwrap_or(cx.classes.object.into());
    let class = cx.new_class(superclass)?;
    cx.call_hook(superclass, "inherited", class.into())?;
    evaluate_body(cx, class, block).map(|_| class.into())
}
