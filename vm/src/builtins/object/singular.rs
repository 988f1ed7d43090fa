//! The objects that there is one of: `nil`, `true`, `false` and `main`.

use super::undefine_new;
use crate::model::{BoundNative, MethodBody, Value, Visibility};
use crate::runtime::Context;

pub(super) fn install(cx: &Context<'_>) {
    let classes = &cx.classes;
    let constant: BoundNative = |_, value, _, _, _| Ok(value);
    for (class, text) in
        [(classes.nil, ""), (classes.true_class, "true"), (classes.false_class, "false")]
    {
        let text = Value::from(cx.new_string(text)).freeze();
        cx.define_body(
            class,
            "to_s",
            MethodBody::Bound(constant, 0.into(), text),
            Visibility::Public,
        );
        cx.define(class, "inspect", 0, |cx, this, _, _| {
            Ok(cx.new_string(cx.special_or_class(this)).into())
        });
        cx.define(class, "&", 1, |_, this, arguments, _| {
            Ok((this.is_truthy() & arguments[0].is_truthy()).into())
        });
        cx.define(class, "|", 1, |_, this, arguments, _| {
            Ok((this.is_truthy() | arguments[0].is_truthy()).into())
        });
        cx.define(class, "^", 1, |_, this, arguments, _| {
            Ok((this.is_truthy() ^ arguments[0].is_truthy()).into())
        });
        undefine_new(cx, class);
    }
    cx.define(classes.nil, "nil?", 0, |_, _, _, _| Ok(Value::TRUE));
    cx.define(classes.nil, "to_a", 0, |cx, _, _, _| Ok(cx.new_array(&[]).into()));
    cx.define(classes.nil, "to_h", 0, |cx, _, _, _| Ok(cx.new_hash().into()));
    cx.define(classes.nil, "to_i", 0, |_, _, _, _| Ok(0.into()));
    cx.define(classes.nil, "to_f", 0, |cx, _, _, _| Ok(cx.new_float(0.0)));

    let main = cx.singleton_class(cx.main.get()).expect("main can have a singleton class");
    for name in ["to_s", "inspect"] {
        cx.define(main, name, 0, |cx, _, _, _| Ok(cx.new_string("main").into()));
    }
    let ask_object: BoundNative = |cx, name, _, arguments, block| {
        cx.call_with(cx.classes.object.into(), cx.to_symbol(name)?, arguments, false, block)
    };
    for name in ["include", "public", "private", "define_method"] {
        cx.define_body(
            main,
            name,
            MethodBody::Bound(ask_object, (0..).into(), cx.intern(name).into()),
            Visibility::Private,
        );
    }
}
