//! The things that can be assigned to, and how each is read and written.

use ruby_prism::{ArgumentsNode, CallNode, ConstantId, ConstantPathNode, Node};

use super::builder::Label;
use super::calls::{argument_list, is_self};
use super::expression::constant_name;
use super::scope::Local;
use super::{Compiler, text};
use crate::bytecode::{CallSite, Instruction as I};

/// The left side of an assignment.
pub(super) enum Target<'pr> {
    Local(Local),
    Ivar(&'pr [u8]),
    Global(&'pr [u8]),
    Constant(&'pr [u8]),
    /// `parent::Name`, or `::Name`.
    Scoped(Option<Node<'pr>>, &'pr [u8]),
    Call(Accessor<'pr>),
}

/// An attribute or an index.
pub(super) struct Accessor<'pr> {
    receiver: Option<Node<'pr>>,
    arguments: Vec<Node<'pr>>,
    /// The writer's name. The reader's lacks the `=`.
    writer: &'pr [u8],
    safe: bool,
}

impl<'pr> Target<'pr> {
    pub(super) fn scoped(path: &ConstantPathNode<'pr>) -> Self {
        Self::Scoped(path.parent(), constant_name(path.name()))
    }

    pub(super) fn attribute(
        receiver: Option<Node<'pr>>,
        writer: ConstantId<'pr>,
        safe: bool,
    ) -> Self {
        Self::Call(Accessor { receiver, arguments: Vec::new(), writer: writer.as_slice(), safe })
    }

    pub(super) fn index(
        receiver: Option<Node<'pr>>,
        arguments: Option<ArgumentsNode<'pr>>,
    ) -> Self {
        let arguments = argument_list(arguments);
        Self::Call(Accessor { receiver, arguments, writer: b"[]=", safe: false })
    }

    /// The target of a call that is written as an assignment, given all but its last argument.
    pub(super) fn of_call(call: &CallNode<'pr>, arguments: Vec<Node<'pr>>) -> Self {
        let (writer, safe) = (call.name().as_slice(), call.is_safe_navigation());
        Self::Call(Accessor { receiver: call.receiver(), arguments, writer, safe })
    }

    /// Whether something must be evaluated, and kept on the stack, to say where a value goes.
    pub(super) fn has_operands(&self) -> bool {
        matches!(self, Self::Scoped(..) | Self::Call(_))
    }

    pub(super) fn is_safe_navigation(&self) -> bool {
        matches!(self, Self::Call(Accessor { safe: true, .. }))
    }
}

/// A target whose operands are on the stack.
pub(super) struct Place<'pr> {
    pub(super) target: Target<'pr>,
    /// The positions of the operands.
    pub(super) operands: std::ops::Range<usize>,
    /// Whether an index's arguments are in an array.
    splat: bool,
}

impl Place<'_> {
    /// The site of an accessor's reader or writer.
    fn site(&self, accessor: &Accessor<'_>, writes: bool) -> CallSite {
        let writer = accessor.writer;
        let name = if writes { writer } else { writer.strip_suffix(b"=").unwrap_or(writer) };
        let arguments = self.operands.len().saturating_sub(1) + usize::from(writes && !self.splat);
        CallSite {
            name: text(name),
            arguments: arguments as u16,
            splat: self.splat,
            on_self: is_self(accessor.receiver.as_ref()),
            ..CallSite::default()
        }
    }
}

impl<'pr> Compiler<'_, 'pr> {
    /// The target that a node of a multiple assignment, a `for` or a `rescue` names.
    pub(super) fn as_target(&mut self, node: &Node<'pr>) -> Option<Target<'pr>> {
        Some(match_node!(node, {
            as_local_variable_target_node(local) =>
                Target::Local(self.local(local.name().as_slice(), local.depth())),
            as_required_parameter_node(local) =>
                Target::Local(self.local(local.name().as_slice(), 0)),
            as_instance_variable_target_node(ivar) => Target::Ivar(ivar.name().as_slice()),
            as_global_variable_target_node(global) => Target::Global(global.name().as_slice()),
            as_constant_target_node(constant) => Target::Constant(constant.name().as_slice()),
            as_constant_path_target_node(path) =>
                Target::Scoped(path.parent(), constant_name(path.name())),
            as_call_target_node(call) =>
                Target::attribute(Some(call.receiver()), call.name(), call.is_safe_navigation()),
            as_index_target_node(index) => Target::index(Some(index.receiver()), index.arguments()),
            _ => return None,
        }))
    }

    /// Pushes a target's operands.
    pub(super) fn locate(&mut self, target: Target<'pr>) -> Place<'pr> {
        let start = self.code.depth;
        let mut site = CallSite::default();
        match &target {
            Target::Scoped(Some(parent), _) => self.value(parent),
            Target::Scoped(None, _) => self.code.emit(I::RootScope),
            Target::Call(accessor) => {
                self.receiver(accessor.receiver.as_ref());
                self.arguments(&accessor.arguments, &mut site);
            }
            _ => {}
        }
        Place { target, operands: start..self.code.depth, splat: site.splat }
    }

    /// Goes to `skip` if a place is reached by `&.` from `nil`.
    pub(super) fn skip_if_nil(&mut self, place: &Place<'pr>, skip: Label) {
        if place.target.is_safe_navigation() {
            self.code.copy(place.operands.start);
            self.code.jump(I::JumpIfNil, skip);
        }
    }

    pub(super) fn copy_operands(&mut self, place: &Place<'pr>) {
        place.operands.clone().for_each(|position| self.code.copy(position));
    }

    /// Pushes the value in a place, and leaves its operands.
    pub(super) fn load(&mut self, place: &Place<'pr>) {
        self.copy_operands(place);
        match &place.target {
            Target::Local(local) => self.code.emit(local.get()),
            Target::Ivar(name) => self.code.emit_named(I::GetIvar, name),
            Target::Global(name) => self.code.emit_named(I::GetGlobal, name),
            Target::Constant(name) => self.code.emit_named(I::GetConstant, name),
            Target::Scoped(_, name) => self.code.emit_named(I::GetScopedConstant, name),
            Target::Call(accessor) => self.code.send(place.site(accessor, false)),
        }
    }

    /// `operands value →`
    pub(super) fn store(&mut self, place: &Place<'pr>) {
        match &place.target {
            Target::Local(local) => self.code.emit(local.set()),
            Target::Ivar(name) => self.code.emit_named(I::SetIvar, name),
            Target::Global(name) => self.code.emit_named(I::SetGlobal, name),
            Target::Constant(name) => {
                self.code.emit(I::LexicalScope);
                self.code.emit_named(I::SetConstant, name);
            }
            Target::Scoped(_, name) => {
                self.code.emit(I::Swap);
                self.code.emit_named(I::SetConstant, name);
            }
            Target::Call(accessor) => {
                self.code.emit_if(place.splat, I::ArrayPush);
                self.code.send(place.site(accessor, true));
                self.code.emit(I::Pop);
            }
        }
    }
}
