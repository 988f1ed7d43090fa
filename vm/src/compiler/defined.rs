//! Compiles `defined?`.

use std::mem;

use ruby_prism::{CallNode, ConstantPathNode, Node, NodeList};

use super::Compiler;
use super::builder::{Catch, Label};
use super::calls::site_of;
use super::expression::{constant_name, wrapped};
use crate::bytecode::Instruction as I;

const EXPRESSION: &str = "expression";

/// A call that `defined?` looks into. One with a literal block is just an expression.
fn as_method<'pr>(node: &Node<'pr>) -> Option<CallNode<'pr>> {
    node.as_call_node()
        .filter(|call| call.block().is_none_or(|block| block.as_block_node().is_none()))
}

fn is_empty_group(node: &Node<'_>) -> bool {
    match_node!(node, {
        as_parentheses_node(group) => group.body().is_none(),
        as_begin_node(begin) => begin.statements().is_none()
            && begin.rescue_clause().is_none()
            && begin.ensure_clause().is_none(),
        _ => false,
    })
}

impl<'pr> Compiler<'_, 'pr> {
    /// Receivers have to be evaluated. If that raises, the answer is `nil`.
    pub(super) fn defined(&mut self, operand: &Node<'pr>) {
        let (undefined, done) = (self.code.label(), self.code.end_label(true));
        let mut answer = EXPRESSION;
        let escapes = self.guard(Catch::Exceptions, |this| answer = this.probe(operand, undefined));
        self.string(answer.as_bytes(), true);
        self.code.jump(I::Jump, done);
        self.start_handler(escapes);
        self.code.emit(I::Pop);
        self.code.place(undefined);
        self.code.emit(I::Nil);
        self.code.place(done);
    }

    /// Goes to `undefined` unless a node is defined, and says what it is.
    fn probe(&mut self, node: &Node<'pr>, undefined: Label) -> &'static str {
        let mut answer = EXPRESSION;
        self.descend(node, |this| {
            answer = match wrapped(node) {
                Some(inner) => this.probe(&inner, undefined),
                None => match this.test_existence(node, undefined) {
                    Some(answer) => {
                        this.code.jump(I::JumpUnless, undefined);
                        answer
                    }
                    None => this.probe_parts(node, undefined),
                },
            };
        });
        answer
    }

    /// If a node names something that may not exist, pushes whether it does and says what it is.
    fn test_existence(&mut self, node: &Node<'pr>, undefined: Label) -> Option<&'static str> {
        if let Some(call) = as_method(node) {
            self.checked_receiver(&call, undefined);
            self.code.emit_site(I::HasMethod, site_of(&call));
            return Some("method");
        }
        Some(match_node!(node, {
            as_instance_variable_read_node(read) => {
                self.code.emit_named(I::HasIvar, read.name().as_slice());
                "instance-variable"
            },
            as_global_variable_read_node(read) => {
                self.code.emit_named(I::HasGlobal, read.name().as_slice());
                "global-variable"
            },
            as_constant_read_node(read) => {
                self.code.emit_named(I::HasConstant, read.name().as_slice());
                "constant"
            },
            as_constant_path_node(path) => {
                self.checked_parent(&path, undefined);
                self.code.emit_named(I::HasScopedConstant, constant_name(path.name()));
                "constant"
            },
            as_yield_node(_) => {
                self.code.emit(I::HasBlock);
                "yield"
            },
            _ => {
                if !matches!(node, Node::SuperNode { .. } | Node::ForwardingSuperNode { .. }) {
                    return None;
                }
                self.code.emit(I::HasSuper);
                "super"
            },
        }))
    }

    /// Probes a node that is defined if its parts are.
    fn probe_parts(&mut self, node: &Node<'pr>, undefined: Label) -> &'static str {
        match_node!(node, {
            as_array_node(array) => self.probe_all(&array.elements(), undefined),
            as_hash_node(hash) => self.probe_all(&hash.elements(), undefined),
            as_keyword_hash_node(hash) => self.probe_all(&hash.elements(), undefined),
            as_assoc_node(pair) => {
                self.probe(&pair.key(), undefined);
                self.probe(&pair.value(), undefined);
            },
            as_splat_node(splat) => _ = splat.expression().map(|part| self.probe(&part, undefined)),
            as_assoc_splat_node(splat) =>
                _ = splat.value().map(|part| self.probe(&part, undefined)),
            _ => return self.describe(node),
        });
        EXPRESSION
    }

    fn probe_all(&mut self, nodes: &NodeList<'pr>, undefined: Label) {
        for node in nodes {
            self.probe(&node, undefined);
        }
    }

    /// Says what a node is that is always defined.
    fn describe(&mut self, node: &Node<'pr>) -> &'static str {
        match node {
            Node::NilNode { .. } => "nil",
            _ if is_empty_group(node) => "nil",
            Node::SelfNode { .. } => "self",
            Node::TrueNode { .. } => "true",
            Node::FalseNode { .. } => "false",
            Node::LocalVariableReadNode { .. } | Node::ItLocalVariableReadNode { .. } => {
                "local-variable"
            }
            Node::BreakNode { .. }
            | Node::NextNode { .. }
            | Node::RedoNode { .. }
            | Node::RetryNode { .. }
            | Node::ReturnNode { .. }
            | Node::ForwardingArgumentsNode { .. } => EXPRESSION,
            _ => {
                // It never runs, but syntax outside the subset is refused wherever it is.
                let dead = mem::replace(&mut self.code.dead, true);
                self.expression(node, false);
                self.code.dead = dead;
                let assigns =
                    node.as_multi_write_node().is_some() || self.as_assignment(node).is_some();
                if assigns { "assignment" } else { EXPRESSION }
            }
        }
    }

    /// Probes a call's arguments, and pushes its receiver.
    fn checked_receiver(&mut self, call: &CallNode<'pr>, undefined: Label) {
        if let Some(arguments) = call.arguments() {
            self.probe_all(&arguments.arguments(), undefined);
        }
        match call.receiver() {
            Some(receiver) => self.checked_value(&receiver, undefined),
            None => self.code.emit(I::Receiver),
        }
    }

    fn checked_parent(&mut self, path: &ConstantPathNode<'pr>, undefined: Label) {
        match path.parent() {
            Some(parent) => self.checked_value(&parent, undefined),
            None => self.code.emit(I::RootScope),
        }
    }

    /// Pushes a node's value if it is defined. Each link of a chain is evaluated only once.
    fn checked_value(&mut self, node: &Node<'pr>, undefined: Label) {
        self.descend(node, |this| {
            if let Some(call) = as_method(node).filter(|call| !call.is_attribute_write()) {
                this.checked_receiver(&call, undefined);
                this.code.emit(I::Dup);
                this.code.emit_site(I::HasMethod, site_of(&call));
                this.keep_if_found(undefined);
                this.call_on_top(&call);
            } else if let Some(path) = node.as_constant_path_node() {
                let name = constant_name(path.name());
                this.checked_parent(&path, undefined);
                this.code.emit(I::Dup);
                this.code.emit_named(I::HasScopedConstant, name);
                this.keep_if_found(undefined);
                this.code.emit_named(I::GetScopedConstant, name);
            } else {
                this.probe(node, undefined);
                this.value(node);
            }
        });
    }

    /// `value found → value`, or goes to `undefined` with neither.
    fn keep_if_found(&mut self, undefined: Label) {
        let found = self.code.label_at(self.code.depth_at(undefined) + 1);
        self.code.jump(I::JumpIf, found);
        self.code.emit(I::Pop);
        self.code.jump(I::Jump, undefined);
        self.code.place(found);
    }
}
