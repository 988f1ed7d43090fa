//! Reading the heap and the graph side by side. Nothing here allocates in the heap.

use std::collections::BTreeMap;

use mmgc::Mutator;

use crate::graph::{Graph, Id};
use crate::table::{Link, Table};

/// One value, as the model and the heap have it.
pub type Value<'h> = (Option<Id>, Link<'h>);

/// A place in both. The index is zero if the table is empty.
#[derive(Clone, Copy)]
pub struct Slot<'e, 'h> {
    pub id: Id,
    pub table: &'e dyn Table<'h>,
    pub index: usize,
}

pub fn address(link: Link<'_>) -> usize {
    link.map_or(0, |object| object.as_ptr().addr())
}

impl Graph {
    /// The object that a value points at, after checking that it is the one the model expects.
    pub fn open<'e, 'h: 'e>(
        &self,
        mu: &Mutator<'h>,
        (edge, link): Value<'h>,
    ) -> Option<(Id, &'e dyn Table<'h>)> {
        assert_eq!(edge.is_some(), link.is_some(), "{link:?} should be object {edge:?}");
        let (id, vertex) = (edge?, &self.vertices[edge?]);
        assert_eq!(address(link), vertex.address, "the address of {id}");
        assert_eq!(vertex.drop_count().unwrap_or(0), 0, "drops of {id}");
        let (found, table) = vertex.species?.open(mu, link?);
        assert_eq!(found, id, "an object has changed its id");
        Some((id, table))
    }

    pub fn read<'h>(&self, mu: &Mutator<'h>, Slot { id, table, index }: Slot<'_, 'h>) -> Value<'h> {
        let (edge, link) = (self.vertices[id].edges.get(index), table.read(mu, index));
        assert_eq!(edge.is_some(), link.is_some(), "table {id} has changed its length");
        (edge.copied().flatten(), link.flatten())
    }

    /// Checks everything that the `pending` tables lead to, and returns the objects among that.
    pub fn compare<'h>(
        &self,
        mu: &Mutator<'h>,
        mut pending: Vec<(Id, &dyn Table<'h>)>,
    ) -> BTreeMap<Id, Link<'h>> {
        let mut seen = BTreeMap::new();
        while let Some((id, table)) = pending.pop() {
            for index in 0..=self.vertices[id].edges.len() {
                let (edge, link) = self.read(mu, Slot { id, table, index });
                match edge.and_then(|edge| seen.insert(edge, link)) {
                    Some(first) => assert_eq!(link, first, "slot {index} of table {id}"),
                    None => pending.extend(self.open(mu, (edge, link))),
                }
            }
        }
        seen
    }
}
