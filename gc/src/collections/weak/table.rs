//! The map under each weak table, which removes its dead entries a few at a time.

use std::cell::Cell;

use crate::{Ephemeron, GcMap, Mutator, Trace, Weak};

/// How many entries each insertion examines. A lap of `n` entries then ends within `n / 3`
/// insertions, and leaves only those that were alive when it passed. It is no less than the map's
/// rate of compaction, which would otherwise keep sliding entries behind the cursor.
const PRUNING_STEPS: usize = 4;

/// An entry that can die.
pub(super) trait Mortal {
    /// Whether it is dead for good. Asking keeps nothing alive.
    fn is_dead(&self) -> bool;
}

impl<T> Mortal for (Weak<'_, T>, ()) {
    fn is_dead(&self) -> bool {
        self.0.is_cleared()
    }
}

impl<K, T> Mortal for (K, Weak<'_, T>) {
    fn is_dead(&self) -> bool {
        self.1.is_cleared()
    }
}

impl<A, K, V> Mortal for (A, Ephemeron<'_, K, V>) {
    fn is_dead(&self) -> bool {
        self.1.is_cleared()
    }
}

#[derive(Trace)]
pub(super) struct WeakTable<'h, K, V> {
    /// The living and the dead. Each addition comes after [`prune_some`](Self::prune_some).
    pub(super) entries: GcMap<'h, K, V>,
    /// Where pruning goes on from.
    #[trace(skip)]
    cursor: Cell<usize>,
}

impl<K, V> WeakTable<'_, K, V> {
    pub(super) const fn new() -> Self {
        Self { entries: GcMap::new(), cursor: Cell::new(0) }
    }
}

impl<'h, K: Trace + Copy + 'h, V: Trace + Copy + 'h> WeakTable<'h, K, V>
where
    (K, V): Mortal,
{
    pub(super) fn count(&self) -> usize {
        self.entries.iter().filter(|entry| !entry.is_dead()).count()
    }

    /// Does one insertion's share of the pruning.
    #[inline]
    pub(super) fn prune_some(&self, mu: &Mutator<'h>) {
        self.cursor
            .update(|from| self.entries.remove_among(mu, from, PRUNING_STEPS, Mortal::is_dead));
    }

    /// Removes every dead entry, and returns how many there were.
    pub(super) fn prune(&self, mu: &Mutator<'h>) -> usize {
        let len = self.entries.len();
        self.cursor.set(self.entries.remove_among(mu, 0, usize::MAX, Mortal::is_dead));
        len - self.entries.len()
    }
}

/// Gives a wrapper of a `table` the methods that every weak table has.
macro_rules! weak_table_methods {
    ($name:ident<$($param:ident),*> $(where $stored:ident is stored)?) => {
        impl<$($param),*> $name<'_, $($param),*> {
            /// Makes an empty table. It allocates nothing.
            pub const fn new() -> Self {
                Self { table: WeakTable::new() }
            }
        }

        impl<'h, $($param: 'h),*> $name<'h, $($param),*> $(where $stored: Trace + Copy)? {
            /// Counts the entries that the collector has yet to clear. It looks at every entry, and
            /// keeps none alive.
            pub fn count(&self) -> usize {
                self.table.count()
            }

            /// Removes all the entries that the collector has cleared, and returns how many there
            /// were. Each insertion removes a few, so only a table that is no longer added to needs
            /// this.
            pub fn prune(&self, mu: &Mutator<'h>) -> usize {
                self.table.prune(mu)
            }

            /// Removes every entry.
            pub fn clear(&self, mu: &Mutator<'h>) {
                self.table.entries.clear(mu);
            }
        }

        impl<$($param),*> Default for $name<'_, $($param),*> {
            fn default() -> Self {
                Self::new()
            }
        }

        impl<$($param),*> std::fmt::Debug for $name<'_, $($param),*> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

pub(super) use weak_table_methods;
