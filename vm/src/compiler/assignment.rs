//! Compiles `=`, `op=`, `||=` and `&&=`.

use ruby_prism::{CallNode, Node};

use super::Compiler;
use super::builder::Label;
use super::calls::argument_list;
use super::targets::{Place, Target};
use crate::bytecode::Instruction as I;

/// An assignment to one target. Prism has a kind of node for each target and operator.
pub(super) struct Assignment<'pr> {
    target: Target<'pr>,
    operator: Operator<'pr>,
    value: Node<'pr>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator<'pr> {
    Plain,
    Or,
    And,
    Binary(&'pr [u8]),
}

/// Returns the assignment that a node is, if it is of one family of Prism's nodes.
macro_rules! try_family {
    (
        $node:ident, [$($plain:ident)?], $or:ident, $and:ident, $binary:ident,
        |$write:ident| $target:expr
    ) => {
        $(try_family!(@ $node, $plain, $write, $target, Operator::Plain);)?
        try_family!(@ $node, $or, $write, $target, Operator::Or);
        try_family!(@ $node, $and, $write, $target, Operator::And);
        try_family!(@ $node, $binary, $write, $target,
            Operator::Binary($write.binary_operator().as_slice()));
    };
    (@ $node:ident, $cast:ident, $write:ident, $target:expr, $operator:expr) => {
        if let Some($write) = $node.$cast() {
            return Some(Assignment { target: $target, operator: $operator, value: $write.value() });
        }
    };
}

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn as_assignment(&mut self, node: &Node<'pr>) -> Option<Assignment<'pr>> {
        try_family!(
            node,
            [as_local_variable_write_node],
            as_local_variable_or_write_node,
            as_local_variable_and_write_node,
            as_local_variable_operator_write_node,
            |write| Target::Local(self.local(write.name().as_slice(), write.depth()))
        );
        try_family!(
            node,
            [as_instance_variable_write_node],
            as_instance_variable_or_write_node,
            as_instance_variable_and_write_node,
            as_instance_variable_operator_write_node,
            |write| Target::Ivar(write.name().as_slice())
        );
        try_family!(
            node,
            [as_global_variable_write_node],
            as_global_variable_or_write_node,
            as_global_variable_and_write_node,
            as_global_variable_operator_write_node,
            |write| Target::Global(write.name().as_slice())
        );
        try_family!(
            node,
            [as_constant_write_node],
            as_constant_or_write_node,
            as_constant_and_write_node,
            as_constant_operator_write_node,
            |write| Target::Constant(write.name().as_slice())
        );
        try_family!(
            node,
            [as_constant_path_write_node],
            as_constant_path_or_write_node,
            as_constant_path_and_write_node,
            as_constant_path_operator_write_node,
            |write| Target::scoped(&write.target())
        );
        try_family!(
            node,
            [],
            as_call_or_write_node,
            as_call_and_write_node,
            as_call_operator_write_node,
            |write| Target::attribute(
                write.receiver(),
                write.write_name(),
                write.is_safe_navigation()
            )
        );
        try_family!(
            node,
            [],
            as_index_or_write_node,
            as_index_and_write_node,
            as_index_operator_write_node,
            |write| Target::index(write.receiver(), write.arguments())
        );
        None
    }

    /// `a.b = c` and `a[b] = c`, which Prism gives as calls.
    pub(super) fn as_attribute_assignment(&self, call: &CallNode<'pr>) -> Option<Assignment<'pr>> {
        if !call.is_attribute_write() {
            return None;
        }
        let mut arguments = argument_list(call.arguments());
        let value = arguments.pop()?;
        Some(Assignment {
            target: Target::of_call(call, arguments),
            operator: Operator::Plain,
            value,
        })
    }

    pub(super) fn assignment(&mut self, assignment: Assignment<'pr>, used: bool) {
        let Assignment { target, operator, value } = assignment;
        let base = self.code.depth;
        let done = self.code.end_label(used);
        // The result needs a slot below the operands, since storing pops them.
        let has_slot = used && target.has_operands();
        self.code.emit_if(has_slot, I::Nil);
        let place = self.locate(target);
        // Where control goes when nothing is to be stored: with the operands and any result.
        let short_circuits = matches!(operator, Operator::Or | Operator::And);
        let unchanged = self.code.end_label(used && short_circuits);
        let no_receiver = self.code.label();
        self.skip_if_nil(&place, no_receiver);
        match operator {
            Operator::Plain => self.value(&value),
            Operator::Binary(name) => {
                self.load(&place);
                self.value(&value);
                self.code.send_plain(name, 1);
            }
            Operator::Or | Operator::And => {
                self.test_place(&place, operator == Operator::Or, unchanged, used);
                self.value(&value);
            }
        }
        let above_slot = place.operands.len() as u32 + 1;
        self.code.emit_if(used, if has_slot { I::Put(above_slot) } else { I::Dup });
        self.store(&place);

        let skips = [(short_circuits, unchanged), (place.target.is_safe_navigation(), no_receiver)];
        for (_, label) in skips.into_iter().filter(|&(taken, _)| taken) {
            if place.target.has_operands() {
                self.code.jump(I::Jump, done);
            }
            self.code.place(label);
            self.code.cut(base, used);
        }
        self.code.place(done);
    }

    /// Goes to `unchanged`, with the place's value if that is used, if its truth is `when`.
    fn test_place(&mut self, place: &Place<'pr>, when: bool, unchanged: Label, used: bool) {
        let assign = self.code.label();
        // `||=` defines a missing constant, which could not be read.
        let probe = match place.target {
            Target::Constant(name) if when => Some((I::HasConstant as fn(u32) -> I, name)),
            Target::Scoped(_, name) if when => Some((I::HasScopedConstant as _, name)),
            _ => None,
        };
        if let Some((exists, name)) = probe {
            self.copy_operands(place);
            self.code.emit_named(exists, name);
            self.code.jump(I::JumpUnless, assign);
        }
        self.load(place);
        self.jump_on_top(when, unchanged, used);
        self.code.place(assign);
    }
}
