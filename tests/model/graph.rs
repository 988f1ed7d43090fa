//! The model: a plain graph, in which holders of roots and objects alike are tables of edges.

use std::collections::BTreeSet;

use crate::holders::Holder;
use crate::objects::Species;

pub type Id = usize;

#[derive(Default)]
pub struct Vertex {
    /// `None` for a holder.
    pub species: Option<Species>,
    /// The space that it takes in the heap.
    pub bytes: usize,
    pub edges: Vec<Option<Id>>,
}

/// The holders come first, in the order of [`Holder::ALL`].
pub struct Graph(pub Vec<Vertex>);

impl Graph {
    pub fn new() -> Self {
        let vertex = |_| Vertex { edges: vec![None; Holder::FIRST_LEN], ..Vertex::default() };
        Self(Holder::ALL.iter().map(vertex).collect())
    }

    pub fn reachable(&self) -> BTreeSet<Id> {
        let mut pending = Vec::from_iter(0..Holder::ALL.len());
        let mut reached = BTreeSet::from_iter(pending.clone());
        while let Some(id) = pending.pop() {
            pending.extend(self.0[id].edges.iter().flatten().filter(|&&edge| reached.insert(edge)));
        }
        reached
    }
}
