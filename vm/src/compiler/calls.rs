//! Compiles method calls, `yield` and `super`, with their arguments and blocks.

use ruby_prism::{ArgumentsNode, CallNode, ForwardingSuperNode, Node, SuperNode, YieldNode};

use super::literals::{List, MOST_GATHERED};
use super::scope::Local;
use super::{Compiler, first_line, text};
use crate::bytecode::{BlockArgument, BodyKind, CallSite, Instruction as I, KeywordRest, Literal};

pub(super) fn argument_list(arguments: Option<ArgumentsNode<'_>>) -> Vec<Node<'_>> {
    arguments.map_or_else(Vec::new, |arguments| arguments.arguments().iter().collect())
}

/// Whether a call on this receiver may reach a private method.
pub(super) fn is_self(receiver: Option<&Node<'_>>) -> bool {
    receiver.is_none_or(|receiver| receiver.as_self_node().is_some())
}

/// A call's site, before its arguments are known.
pub(super) fn site_of(call: &CallNode<'_>) -> CallSite {
    CallSite {
        name: text(call.name().as_slice()),
        on_self: is_self(call.receiver().as_ref()),
        bare: call.is_variable_call(),
        ..CallSite::default()
    }
}

/// The names and values of keywords, if they are few and are all distinct literal symbols.
fn named_keywords<'pr>(argument: &Node<'pr>) -> Option<(Vec<Box<str>>, Vec<Node<'pr>>)> {
    let (mut names, mut values) = (Vec::<Box<str>>::new(), Vec::new());
    for pair in &argument.as_keyword_hash_node()?.elements() {
        let pair = pair.as_assoc_node()?;
        let name = str::from_utf8(pair.key().as_symbol_node()?.unescaped()).ok()?.into();
        if names.len() == MOST_GATHERED || names.contains(&name) {
            return None;
        }
        names.push(name);
        values.push(pair.value());
    }
    Some((names, values))
}

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn call(&mut self, call: &CallNode<'pr>, used: bool) {
        if let Some(assignment) = self.as_attribute_assignment(call) {
            return self.assignment(assignment, used);
        }
        let (name, receiver) = (call.name().as_slice(), call.receiver());
        if name == b"block_given?"
            && receiver.is_none()
            && call.arguments().is_none()
            && call.block().is_none()
        {
            return self.code.emit_if(used, I::HasBlock);
        }
        if name == b"binding" {
            let (_, home) = self.home();
            home.needs_proc |= home.unmade_block.is_some();
        }
        self.receiver(receiver.as_ref());
        self.call_on_top(call);
        self.code.keep_if(used);
    }

    pub(super) fn receiver(&mut self, receiver: Option<&Node<'pr>>) {
        match receiver {
            Some(receiver) => self.value(receiver),
            None => self.code.emit(I::Receiver),
        }
    }

    /// Makes a call whose receiver is on the stack.
    pub(super) fn call_on_top(&mut self, call: &CallNode<'pr>) {
        let skip = call.is_safe_navigation().then(|| self.code.label());
        if let Some(skip) = skip {
            self.code.emit(I::Dup);
            self.code.jump(I::JumpIfNil, skip);
        }
        let mut site = site_of(call);
        self.arguments(&argument_list(call.arguments()), &mut site);
        self.block_argument(call.block(), &mut site);
        if let Some(message) = call.message_loc() {
            self.code.line = first_line(&message);
        }
        self.code.send(site);
        if let Some(skip) = skip {
            self.code.place(skip);
        }
    }

    /// Pushes arguments, and describes them in `site`.
    pub(super) fn arguments(&mut self, arguments: &[Node<'pr>], site: &mut CallSite) {
        let Some((last, others)) = arguments.split_last() else { return };
        let forwards = last.as_forwarding_arguments_node().is_some();
        if forwards {
            site.block = BlockArgument::Forwarded;
        }
        site.keyword_hash = forwards || last.as_keyword_hash_node().is_some();
        site.splat = forwards
            || arguments.len() > MOST_GATHERED
            || arguments.iter().any(|argument| argument.as_splat_node().is_some());
        if site.splat {
            site.arguments = 1;
            return self.list(arguments);
        }
        others.iter().for_each(|argument| self.value(argument));
        if let Some((names, values)) = named_keywords(last) {
            values.iter().for_each(|value| self.value(value));
            site.arguments = (others.len() + values.len()) as u16;
            (site.keywords, site.keyword_hash) = (names, false);
        } else {
            self.value(last);
            site.arguments = arguments.len() as u16;
        }
    }

    fn block_argument(&mut self, block: Option<Node<'pr>>, site: &mut CallSite) {
        let Some(block) = block else { return };
        match_node!(block, {
            as_block_node(literal) => self.descend(&block, |this| {
                site.block = BlockArgument::Literal(this.block(&literal));
            }),
            as_block_argument_node(argument) => match argument.expression() {
                Some(value) if !self.is_unmade_block(&value) => {
                    self.value(&value);
                    site.block = BlockArgument::Value;
                }
                _ => site.block = BlockArgument::Forwarded,
            },
            _ => self.refuse_node(&block),
        });
    }

    fn is_unmade_block(&mut self, node: &Node<'pr>) -> bool {
        node.as_local_variable_read_node().is_some_and(|read| {
            let scope = self.scope_at(read.depth());
            scope.is_some_and(|(_, scope)| scope.unmade_block == Some(read.name().as_slice()))
        })
    }

    pub(super) fn yield_call(&mut self, call: &YieldNode<'pr>) {
        let mut site = CallSite::default();
        self.arguments(&argument_list(call.arguments()), &mut site);
        self.code.emit_site(I::Yield, CallSite { block: BlockArgument::None, ..site });
    }

    pub(super) fn super_call(&mut self, call: &SuperNode<'pr>) {
        self.call_super(call.block(), |this, site| {
            this.arguments(&argument_list(call.arguments()), site);
        });
    }

    pub(super) fn bare_super(&mut self, call: &ForwardingSuperNode<'pr>) {
        self.call_super(call.block().map(|block| block.as_node()), Self::own_arguments);
    }

    fn call_super(
        &mut self,
        block: Option<Node<'pr>>,
        arguments: impl FnOnce(&mut Self, &mut CallSite),
    ) {
        let mut site =
            CallSite { on_self: true, block: BlockArgument::Forwarded, ..CallSite::default() };
        self.code.emit(I::Receiver);
        arguments(self, &mut site);
        self.block_argument(block, &mut site);
        self.code.emit_site(I::Super, site);
    }

    /// Pushes the present values of the enclosing method's parameters, as arguments.
    fn own_arguments(&mut self, site: &mut CallSite) {
        site.bare = true;
        let (depth, home) = self.home();
        if home.kind != BodyKind::Method {
            return;
        }
        let parameters = home.parameters.clone();
        let positional = parameters.positional_locals();
        let keywords = positional..positional + parameters.keywords.len();
        let names: Vec<Box<str>> =
            keywords.clone().map(|index| home.name_of(index).into()).collect();
        let get = |index: usize| Local { depth, index: index as u32 }.get();

        let collects = parameters.keyword_rest == KeywordRest::Collected;
        site.splat = parameters.rest || positional > MOST_GATHERED;
        site.keyword_hash = collects || (site.splat && !names.is_empty());
        let rest = parameters.rest.then(|| positional - usize::from(parameters.post) - 1);
        let mut list = site.splat.then(List::new);
        for index in 0..positional {
            if let Some(list) = list.as_mut().filter(|_| rest == Some(index)) {
                list.gather(&mut self.code);
                self.code.emit(get(index));
                self.code.emit(I::ArraySplat);
            } else {
                self.code.emit(get(index));
                list.iter_mut().for_each(|list| list.add(&mut self.code));
            }
        }
        if site.keyword_hash {
            self.code.emit(I::NewHash(0));
            self.code.emit_if(collects, get(keywords.end));
            self.code.emit_if(collects, I::HashSplat);
            for (index, name) in keywords.zip(names) {
                self.code.emit_literal(I::Literal, Literal::Symbol(name));
                self.code.emit(get(index));
                self.code.emit(I::HashInsert);
            }
            list.iter_mut().for_each(|list| list.add(&mut self.code));
        } else {
            keywords.for_each(|index| self.code.emit(get(index)));
            site.keywords = names;
        }
        site.arguments = match list {
            Some(mut list) => {
                list.gather(&mut self.code);
                1
            }
            None => (positional + site.keywords.len() + usize::from(site.keyword_hash)) as u16,
        };
    }
}
