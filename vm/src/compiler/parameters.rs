//! Lays parameters out as locals, and compiles their defaults and destructuring.

use ruby_prism::{ConstantId, ConstantList, Location, Node, NodeList, ParametersNode};

use super::Compiler;
use super::scope::{IT, KEYWORD_REST, Local, REST};
use crate::bytecode::{Instruction as I, Keyword, KeywordRest, Parameters};

const NUMBERED: [&[u8]; 9] = [b"_1", b"_2", b"_3", b"_4", b"_5", b"_6", b"_7", b"_8", b"_9"];

/// What a body must do to its parameters before its statements, in this order.
#[derive(Default)]
struct Prologue<'pr> {
    /// Each parameter's number for `JumpIfGiven`, its local and its default.
    defaults: Vec<(u16, Local, Node<'pr>)>,
    patterns: Vec<(Local, Node<'pr>)>,
}

impl<'pr> Compiler<'_, 'pr> {
    /// The same as `parameters`, for a block's `|…|`, `_1` or `it`.
    pub(super) fn block_parameters(&mut self, node: Option<Node<'pr>>, locals: &ConstantList<'pr>) {
        let implicit = match &node {
            Some(Node::ItParametersNode { .. }) => &[IT],
            _ => {
                let numbered = node.as_ref().and_then(Node::as_numbered_parameters_node);
                &NUMBERED[..numbered.map_or(0, |numbered| numbered.maximum().into())]
            }
        };
        for name in implicit {
            self.scope.declare(name);
            self.scope.parameters.required += 1;
        }
        self.parameters(
            node.and_then(|node| node.as_block_parameters_node()?.parameters()),
            locals,
        );
    }

    /// Declares a body's parameters and other locals, and emits the code that completes the former.
    pub(super) fn parameters(
        &mut self,
        node: Option<ParametersNode<'pr>>,
        locals: &ConstantList<'pr>,
    ) {
        let prologue = node.map(|node| self.declare_parameters(&node)).unwrap_or_default();
        self.declare_all(locals);
        for (number, local, default) in prologue.defaults {
            let given = self.code.label();
            self.code.jump(|target| I::JumpIfGiven(number, target), given);
            self.value(&default);
            self.code.emit(local.set());
            self.code.place(given);
        }
        for (local, pattern) in prologue.patterns {
            self.code.emit(local.get());
            self.assign_top(&pattern);
        }
    }

    fn declare_parameters(&mut self, node: &ParametersNode<'pr>) -> Prologue<'pr> {
        let location = node.location();
        let mut prologue = Prologue::default();
        let mut parameters = Parameters {
            required: self.count(&node.requireds(), &location, "parameters"),
            optional: node.optionals().len() as u16,
            post: self.count(&node.posts(), &location, "parameters"),
            ..Parameters::default()
        };
        if node.optionals().len() + node.keywords().len() > Parameters::MOST_OPTIONAL {
            let most = Parameters::MOST_OPTIONAL;
            self.refuse(
                &location,
                &format!("a list of over {most} optional and keyword parameters"),
            );
        }
        let keyword_rest = node.keyword_rest();
        let forwards = matches!(keyword_rest, Some(Node::ForwardingParameterNode { .. }));

        self.declare_required(&node.requireds(), &mut prologue);
        let optionals =
            node.optionals().iter().filter_map(|node| node.as_optional_parameter_node());
        for (number, optional) in optionals.enumerate() {
            let local = Local::own(self.scope.declare(optional.name().as_slice()));
            prologue.defaults.push((number as u16, local, optional.value()));
        }
        parameters.trailing_comma = matches!(node.rest(), Some(Node::ImplicitRestNode { .. }));
        let rest = node.rest().and_then(|rest| rest.as_rest_parameter_node());
        parameters.rest = rest.is_some() || forwards;
        if parameters.rest {
            self.declare_or(rest.and_then(|rest| rest.name()), REST);
        }
        self.declare_required(&node.posts(), &mut prologue);
        for keyword in &node.keywords() {
            let number = (usize::from(parameters.optional) + parameters.keywords.len()) as u16;
            parameters.keywords.push(self.declare_keyword(&keyword, number, &mut prologue));
        }
        parameters.keyword_rest = match keyword_rest {
            None => KeywordRest::None,
            Some(Node::NoKeywordsParameterNode { .. }) => KeywordRest::Refused,
            Some(rest) => {
                let name = rest.as_keyword_rest_parameter_node().and_then(|rest| rest.name());
                self.declare_or(name, KEYWORD_REST);
                KeywordRest::Collected
            }
        };
        // An anonymous block can only be passed on, so it never needs a `Proc`.
        let block = node.block().and_then(|block| block.as_block_parameter_node()?.name());
        if let Some(name) = block.filter(|_| self.scope.unmade_block.is_none()) {
            self.scope.declare(name.as_slice());
            parameters.block = true;
        }
        if parameters.has_given_mask() {
            self.scope.declare_nameless();
        }
        self.scope.parameters = parameters;
        prologue
    }

    fn declare_or(&mut self, name: Option<ConstantId<'pr>>, anonymous: &'static [u8]) {
        self.scope.declare(name.map_or(anonymous, |name| name.as_slice()));
    }

    fn declare_required(&mut self, nodes: &NodeList<'pr>, prologue: &mut Prologue<'pr>) {
        for node in nodes {
            match node.as_required_parameter_node() {
                Some(parameter) => _ = self.scope.declare(parameter.name().as_slice()),
                None => prologue.patterns.push((Local::own(self.scope.declare_nameless()), node)),
            }
        }
    }

    fn declare_keyword(
        &mut self,
        node: &Node<'pr>,
        number: u16,
        prologue: &mut Prologue<'pr>,
    ) -> Keyword {
        if let Some(optional) = node.as_optional_keyword_parameter_node() {
            let local = Local::own(self.scope.declare(optional.name().as_slice()));
            prologue.defaults.push((number, local, optional.value()));
            return Keyword::Optional;
        }
        self.declare_or(node.as_required_keyword_parameter_node().map(|node| node.name()), b"");
        Keyword::Required
    }

    /// The length of a list that the bytecode counts in 16 bits.
    pub(super) fn count(&mut self, list: &NodeList<'pr>, at: &Location<'_>, of: &str) -> u16 {
        u16::try_from(list.len()).unwrap_or_else(|_| {
            self.refuse(at, &format!("a list of over {} {of}", u16::MAX));
            0
        })
    }
}
