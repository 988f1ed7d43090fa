//! After V8's splay: a tree whose entries are constantly replaced, so nearly everything survives once.

use super::program::{Plan, digest_bytes, mix};
use super::random::Random;
use super::{Program, Roots, Size};
use crate::Probe;
use crate::memory::{Array, Memory, Ptr, Slot, object};

const PAYLOAD_DEPTH: u32 = 5;
/// An entry is 128 objects: itself, 63 payload nodes, and two arrays at each of their 32 leaves.
const ENTRY_BYTES: u64 = (1 + 63) * 32 + 2 * 32 * 48;

object! {
    /// A branch has children, and a leaf has numbers and text.
    struct Payload<'h, M> {
        children: [Option<Ptr<'h, M, Payload<'h, M>>>; 2],
        numbers: Option<Array<'h, M, u32>>,
        text: Option<Array<'h, M, u8>>,
    }
}

object! {
    pub(crate) struct Entry<'h, M> {
        key: u64,
        children: [Slot<'h, M, Tree<'h, M>>; 2],
        payload: Ptr<'h, M, Payload<'h, M>>,
    }
}

type Tree<'h, M> = Ptr<'h, M, Entry<'h, M>>;

const LESS: usize = 0;
const GREATER: usize = 1;

fn payload<'h, M: Memory<'h>>(memory: M, depth: u32, key: u64) -> Ptr<'h, M, Payload<'h, M>> {
    let node = if depth == 0 {
        let numbers = Some(Array::filled(memory, 10, key as u32));
        Payload { children: [None; 2], numbers, text: Some(Array::filled(memory, 40, key as u8)) }
    } else {
        let child = || Some(payload(memory, depth - 1, key));
        Payload { children: [child(), child()], numbers: None, text: None }
    };
    Ptr::new(memory, node)
}

/// Reads the leaf that the low bits of `path` lead to.
fn digest_payload<'h, M: Memory<'h>>(node: Ptr<'h, M, Payload<'h, M>>, path: u64) -> u64 {
    match (node.children[path as usize & 1], node.numbers, node.text) {
        (Some(child), None, None) => digest_payload(child, path >> 1),
        (None, Some(numbers), Some(text)) => mix(numbers[9].into(), digest_bytes(&text)),
        _ => panic!("a payload is corrupt"),
    }
}

/// Sleator and Tarjan's top-down splay. The new root has `key`, or else a key next to it.
fn splay<'h, M: Memory<'h>>(memory: M, mut top: Tree<'h, M>, key: u64) -> Tree<'h, M> {
    let side_of = |entry: Tree<'h, M>| (key != entry.key).then(|| usize::from(key > entry.key));
    // The trees of lesser and of greater entries passed so far, and the nearest entry in each.
    let mut passed = [None; 2];
    let mut nearest: [Option<Tree<'h, M>>; 2] = [None; 2];
    let mut attach = |side: usize, nearest: Option<Tree<'h, M>>, tree| match nearest {
        Some(nearest) => nearest.children[1 - side].set(memory, tree),
        None => passed[side] = tree,
    };
    while let Some(side) = side_of(top)
        && let Some(mut next) = top.children[side].get()
    {
        let other = 1 - side;
        if side_of(next) == Some(side) {
            top.children[side].set(memory, next.children[other].get());
            next.children[other].set(memory, Some(top));
            top = next;
            let Some(grandchild) = top.children[side].get() else { break };
            next = grandchild;
        }
        attach(other, nearest[other].replace(top), Some(top));
        top = next;
    }
    for side in [LESS, GREATER] {
        attach(side, nearest[side], top.children[side].get());
    }
    for side in [LESS, GREATER] {
        top.children[side].set(memory, passed[side]);
    }
    top
}

/// Adds a key that the tree does not have, as its new root.
fn insert<'h, M: Memory<'h>>(memory: M, tree: Option<Tree<'h, M>>, key: u64) -> Tree<'h, M> {
    let payload = payload(memory, PAYLOAD_DEPTH, key);
    let entry = Ptr::new(memory, Entry { key, children: [Slot::empty(), Slot::empty()], payload });
    if let Some(tree) = tree {
        let neighbour = splay(memory, tree, key);
        let side = usize::from(key > neighbour.key);
        entry.children[side].set(memory, neighbour.children[side].get());
        entry.children[1 - side].set(memory, Some(neighbour));
        neighbour.children[side].set(memory, None);
    }
    entry
}

/// Unlinks the entry just before the root, or if there is none, the one just after.
fn remove_neighbour<'h, M: Memory<'h>>(memory: M, root: Tree<'h, M>) -> Tree<'h, M> {
    let side = if root.children[LESS].get().is_some() { LESS } else { GREATER };
    let neighbour = splay(memory, root.children[side].get().expect("two entries"), root.key);
    root.children[side].set(memory, neighbour.children[side].get());
    neighbour
}

fn digest<'h, M: Memory<'h>>(tree: Tree<'h, M>, probe: impl Probe) -> u64 {
    probe.tick();
    let own = mix(tree.key, digest_payload(tree.payload, tree.key));
    tree.children.iter().filter_map(Slot::get).map(|child| digest(child, probe)).fold(own, mix)
}

pub(crate) struct Splay(Random);

impl Program for Splay {
    const USUAL: Size =
        Size { live_bytes: 8_000 * ENTRY_BYTES, churn_bytes: 650_000 * ENTRY_BYTES };

    type Kept<'h, M: Memory<'h>> = Tree<'h, M>;

    fn new(size: Size) -> (Self, Plan) {
        let (fills, rounds) = (size.live_count(ENTRY_BYTES), size.churn_count(ENTRY_BYTES));
        (Self(Random::new()), Plan { slots: 1, fills, rounds })
    }

    fn fill<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        table: Roots<'h, M, Self>,
        _: usize,
        _: impl Probe,
    ) {
        table[0].set(memory, Some(insert(memory, table[0].get(), self.0.next())));
    }

    fn round<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        table: Roots<'h, M, Self>,
        _: impl Probe,
    ) -> u64 {
        let root = insert(memory, table[0].get(), self.0.next());
        table[0].set(memory, Some(root));
        let removed = remove_neighbour(memory, root);
        let key = removed.key;
        // SAFETY: the entry has left the tree, and no other shares its payload.
        unsafe {
            memory.discard(removed.payload);
            memory.discard_shallow(removed);
        }
        key
    }

    fn digest<'h, M: Memory<'h>>(&self, tree: Tree<'h, M>, probe: impl Probe) -> u64 {
        digest(tree, probe)
    }
}
