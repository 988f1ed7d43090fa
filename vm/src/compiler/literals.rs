//! Compiles numbers, symbols, strings, arrays and hashes.

use num_bigint::{BigInt, Sign};
use ruby_prism::{Integer, Node, NodeList, SymbolNode};

use super::Compiler;
use super::builder::Builder;
use super::scope::{KEYWORD_REST, REST};
use crate::bytecode::{CallSite, Instruction as I, Literal};

/// How many values are gathered on the stack at once. More would only make the frame large.
pub(super) const MOST_GATHERED: usize = 256;

/// An array under construction. Its first elements wait on the stack, to be gathered at once.
pub(super) struct List {
    waiting: Option<usize>,
}

impl List {
    pub(super) fn new() -> Self {
        Self { waiting: Some(0) }
    }

    /// Takes the top value as the next element.
    pub(super) fn add(&mut self, code: &mut Builder) {
        match &mut self.waiting {
            Some(count) => *count += 1,
            None => code.emit(I::ArrayPush),
        }
        if self.waiting == Some(MOST_GATHERED) {
            self.gather(code);
        }
    }

    /// Leaves the array of the elements so far on the stack.
    pub(super) fn gather(&mut self, code: &mut Builder) {
        if let Some(count) = self.waiting.take() {
            code.emit(I::NewArray(count as u32));
        }
    }
}

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn integer(&mut self, integer: &Integer<'_>) {
        let (negative, digits) = integer.to_u32_digits();
        if let &[digit] = digits
            && let Ok(small) = i32::try_from(digit)
        {
            return self.code.emit(I::Integer(if negative { -small } else { small }));
        }
        let value = BigInt::from_slice(if negative { Sign::Minus } else { Sign::Plus }, digits);
        self.code.emit_literal(I::Literal, Literal::Integer(value));
    }

    pub(super) fn float(&mut self, value: f64) {
        self.code.emit_literal(I::Literal, Literal::Float(value));
    }

    pub(super) fn symbol(&mut self, symbol: &SymbolNode<'pr>) {
        let name = str::from_utf8(symbol.unescaped()).unwrap_or_else(|_| {
            self.refuse(&symbol.location(), "a symbol that is not UTF-8");
            ""
        });
        self.code.emit_literal(I::Literal, Literal::Symbol(name.into()));
    }

    pub(super) fn string(&mut self, bytes: &[u8], frozen: bool) {
        let instruction = if frozen { I::Literal } else { I::String };
        self.code.emit_literal(instruction, Literal::String(bytes.into()));
    }

    /// Pushes a value that is only looked at, so that a string literal need not be copied.
    pub(super) fn shared_value(&mut self, node: &Node<'pr>) {
        match node.as_string_node() {
            Some(string) => self.string(string.unescaped(), true),
            None => self.value(node),
        }
    }

    /// Joins the parts of a string. It is `frozen` only if they are all plain text.
    pub(super) fn interpolation(&mut self, parts: &NodeList<'pr>, frozen: bool) {
        let base = self.code.depth;
        let mut batch = base;
        let mut text = Vec::new();
        for part in parts {
            if let Some(string) = part.as_string_node() {
                text.extend_from_slice(string.unescaped());
                continue;
            }
            self.flush_text(&mut text);
            self.value(&part);
            let to_s = CallSite { name: "to_s".into(), on_self: true, ..CallSite::default() };
            self.code.emit_site(I::Stringify, to_s);
            if self.code.depth >= batch + MOST_GATHERED {
                self.concat(batch);
                batch += 1;
            }
        }
        if self.code.depth == base {
            return self.string(&text, frozen);
        }
        self.flush_text(&mut text);
        self.concat(base);
    }

    fn flush_text(&mut self, text: &mut Vec<u8>) {
        if !text.is_empty() {
            self.string(text, true);
            text.clear();
        }
    }

    fn concat(&mut self, base: usize) {
        self.code.emit(I::Concat(self.code.depth.saturating_sub(base) as u32));
    }

    pub(super) fn array(&mut self, elements: &NodeList<'pr>) {
        self.array_of(&elements.iter().collect::<Vec<_>>());
    }

    /// Pushes an array that the program sees, in which a last `**{}` leaves nothing.
    pub(super) fn array_of(&mut self, elements: &[Node<'pr>]) {
        let may_vanish = |node: &Node<'_>| {
            let pairs = node.as_keyword_hash_node().map(|hash| hash.elements());
            pairs.is_some_and(|pairs| pairs.iter().all(|pair| pair.as_assoc_splat_node().is_some()))
        };
        let Some((hash, others)) = elements.split_last().filter(|(last, _)| may_vanish(last))
        else {
            return self.list(elements);
        };
        self.list(others);
        let (empty, done) = (self.code.end_label(true), self.code.label());
        self.value(hash);
        self.code.emit(I::Dup);
        self.code.send_plain(b"empty?", 0);
        self.code.jump(I::JumpIf, empty);
        self.code.emit(I::ArrayPush);
        self.code.jump(I::Jump, done);
        self.code.place(empty);
        self.code.emit(I::Pop);
        self.code.place(done);
    }

    /// Pushes a new array of values and splats.
    pub(super) fn list(&mut self, elements: &[Node<'pr>]) {
        let mut list = List::new();
        for element in elements {
            match_node!(element, {
                as_splat_node(splat) => {
                    list.gather(&mut self.code);
                    self.splatted(splat.expression(), REST, I::ArraySplat);
                },
                as_forwarding_arguments_node(_) => {
                    list.gather(&mut self.code);
                    self.splatted(None, REST, I::ArraySplat);
                    self.code.emit(I::NewHash(0));
                    self.splatted(None, KEYWORD_REST, I::HashSplat);
                    list.add(&mut self.code);
                },
                _ => {
                    self.value(element);
                    list.add(&mut self.code);
                },
            });
        }
        list.gather(&mut self.code);
    }

    /// Merges what follows a `*` or `**`, or the anonymous parameter if nothing does.
    fn splatted(&mut self, operand: Option<Node<'pr>>, anonymous: &[u8], merge: I) {
        match operand {
            Some(operand) => self.value(&operand),
            None => self.anonymous(anonymous),
        }
        self.code.emit(merge);
    }

    pub(super) fn hash(&mut self, elements: &NodeList<'pr>) {
        let first_pairs = elements.iter().take(MOST_GATHERED / 2);
        let gathered = first_pairs.take_while(|pair| pair.as_assoc_node().is_some()).count();
        let mut elements = elements.iter();
        elements.by_ref().take(gathered).for_each(|pair| self.pair(&pair));
        self.code.emit(I::NewHash(gathered as u32));
        for element in elements {
            if let Some(splat) = element.as_assoc_splat_node() {
                self.splatted(splat.value(), KEYWORD_REST, I::HashSplat);
            } else {
                self.pair(&element);
                self.code.emit(I::HashInsert);
            }
        }
    }

    fn pair(&mut self, pair: &Node<'pr>) {
        if let Some(pair) = pair.as_assoc_node() {
            self.shared_value(&pair.key());
            self.value(&pair.value());
        }
    }
}
