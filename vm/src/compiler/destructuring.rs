//! Compiles multiple assignment, and the assignments of `for`, `rescue` and nested parameters.

use ruby_prism::{MultiWriteNode, Node, NodeList};

use super::Compiler;
use super::literals::MOST_GATHERED;
use super::scope::Local;
use super::targets::{Place, Target};
use crate::bytecode::Instruction as I;

/// Where a value goes. All of a pattern's operands are evaluated before the value is.
enum Pattern<'pr> {
    Ignored,
    Place(Place<'pr>),
    Parts(Parts<'pr>),
}

struct Parts<'pr> {
    /// The instruction that takes the value apart.
    expand: I,
    patterns: Vec<Pattern<'pr>>,
}

impl Parts<'_> {
    /// The locals that take the parts, if the order in which they do cannot be seen.
    fn distinct_locals(&self) -> Option<Vec<Local>> {
        let mut locals = Vec::new();
        for pattern in &self.patterns {
            match pattern {
                Pattern::Place(Place { target: Target::Local(local), .. })
                    if !locals.contains(local) =>
                {
                    locals.push(*local);
                }
                _ => return None,
            }
        }
        Some(locals)
    }
}

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn multiple_assignment(&mut self, write: &MultiWriteNode<'pr>, used: bool) {
        let base = self.code.depth;
        let parts = self.parts(&write.as_node(), &write.lefts(), write.rest(), &write.rights());
        let value = write.value();
        let one_each = value.as_array_node().map(|array| array.elements()).filter(|values| {
            let is_single = |value: Node<'_>| {
                !matches!(value, Node::SplatNode { .. } | Node::KeywordHashNode { .. })
            };
            values.len() <= MOST_GATHERED
                && parts.expand == I::Expand(values.len() as u16)
                && values.iter().all(is_single)
        });
        if let Some(values) = one_each.filter(|_| !used) {
            self.assign_each(&parts, &values);
        } else {
            self.value(&value);
            self.code.emit_if(used, I::Dup);
            self.assign_pattern(&Pattern::Parts(parts));
        }
        self.code.cut(base, used);
    }

    /// `a, b = c, d`, which needs no array.
    fn assign_each(&mut self, parts: &Parts<'pr>, values: &NodeList<'pr>) {
        let first = self.code.depth;
        values.iter().for_each(|value| self.value(&value));
        if let Some(locals) = parts.distinct_locals() {
            locals.iter().rev().for_each(|local| self.code.emit(local.set()));
        } else if let [left, right] = &parts.patterns[..] {
            self.code.emit(I::Swap);
            self.assign_pattern(left);
            self.assign_pattern(right);
        } else {
            for (position, pattern) in (first..).zip(&parts.patterns) {
                self.code.copy(position);
                self.assign_pattern(pattern);
            }
        }
    }

    /// Pops a value into a target, which is evaluated only now.
    pub(super) fn assign_top(&mut self, target: &Node<'pr>) {
        let position = self.code.depth.saturating_sub(1);
        let pattern = self.pattern(target);
        if self.code.depth > position + 1 {
            self.code.copy(position);
        }
        self.assign_pattern(&pattern);
        self.code.cut(position, false);
    }

    fn pattern(&mut self, node: &Node<'pr>) -> Pattern<'pr> {
        let mut pattern = Pattern::Ignored;
        let mut build = |this: &mut Self| {
            pattern = match_node!(node, {
                as_multi_target_node(list) =>
                    Pattern::Parts(this.parts(node, &list.lefts(), list.rest(), &list.rights())),
                as_splat_node(splat) =>
                    splat.expression().map_or(Pattern::Ignored, |target| this.pattern(&target)),
                _ => match this.as_target(node) {
                    Some(target) => Pattern::Place(this.locate(target)),
                    None => {
                        this.refuse_node(node);
                        Pattern::Ignored
                    }
                },
            });
        };
        self.descend(node, &mut build);
        pattern
    }

    fn parts(
        &mut self,
        node: &Node<'pr>,
        before: &NodeList<'pr>,
        rest: Option<Node<'pr>>,
        after: &NodeList<'pr>,
    ) -> Parts<'pr> {
        // A trailing comma is a rest too, but `Expand` ignores extra values anyway.
        let rest = rest.filter(|rest| rest.as_splat_node().is_some());
        let counts =
            [before, after].map(|targets| self.count(targets, &node.location(), "targets"));
        let expand = match rest {
            Some(_) => I::ExpandSplat(counts[0], counts[1]),
            None => I::Expand(counts[0]),
        };
        let targets = before.iter().chain(rest).chain(after);
        Parts { expand, patterns: targets.map(|target| self.pattern(&target)).collect() }
    }

    /// Pops a value into a pattern, and leaves its operands.
    fn assign_pattern(&mut self, pattern: &Pattern<'pr>) {
        match pattern {
            Pattern::Ignored => self.code.emit(I::Pop),
            Pattern::Parts(parts) => {
                self.code.emit(parts.expand);
                parts.patterns.iter().for_each(|part| self.assign_pattern(part));
            }
            Pattern::Place(place) if place.operands.is_empty() => self.store(place),
            Pattern::Place(place) => {
                let position = self.code.depth.saturating_sub(1);
                let stored = self.code.label();
                self.skip_if_nil(place, stored);
                self.copy_operands(place);
                self.code.copy(position);
                self.store(place);
                self.code.place(stored);
                self.code.emit(I::Pop);
            }
        }
    }
}
