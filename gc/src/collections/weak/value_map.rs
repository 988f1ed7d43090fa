//! A map whose entries last as long as their values.

use std::borrow::Borrow;
use std::hash::Hash;

use super::table::{WeakTable, weak_table_methods};
use crate::{Gc, Mutator, Trace, Weak};

/// A map from `Copy` keys to objects that it does not keep alive.
///
/// A key is held strongly until its entry is pruned, so one that points at its value keeps the
/// entry for good. To find objects by their own content, use a [`WeakSet`](crate::WeakSet).
///
/// `Hash`, `Eq` and closures run with collection deferred. Reading a value lets it survive the
/// collection in progress.
///
/// ```
/// use mmgc::{Heap, WeakValueMap};
///
/// let mut heap = Heap::new();
/// let (pages, _kept) = heap.mutate(|mu| {
///     let pages = mu.alloc(WeakValueMap::new());
///     pages.insert(mu, 404, mu.alloc_str("lost"));
///     (mu.root(pages), mu.root(pages.get_or_insert_with(mu, 200, || mu.alloc_str("kept"))))
/// });
/// heap.collect();
/// heap.mutate(|mu| {
///     assert_eq!(pages.get(mu).get(mu, &200).unwrap().as_str(), "kept");
///     assert!(pages.get(mu).get(mu, &404).is_none());
/// });
/// ```
#[derive(Trace)]
pub struct WeakValueMap<'h, K, V> {
    table: WeakTable<'h, K, Weak<'h, V>>,
}

weak_table_methods!(WeakValueMap<K, V> where K is stored);

impl<'h, K: Trace + Copy + Hash + Eq + 'h, V: 'h> WeakValueMap<'h, K, V> {
    /// The value for `key`, unless it has been found unreachable.
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, mu: &Mutator<'h>, key: &Q) -> Option<Gc<'h, V>>
    where
        K: Borrow<Q>,
    {
        self.table.entries.get(mu, key)?.upgrade(mu)
    }

    /// Sets the value for `key`, and returns the one that it had.
    pub fn insert(&self, mu: &Mutator<'h>, key: K, value: Gc<'h, V>) -> Option<Gc<'h, V>> {
        let weak = Weak::new(mu, value);
        self.table.prune_some(mu);
        self.table.entries.insert(mu, key, weak)?.upgrade(mu)
    }

    /// The value for `key`, which comes from `make` if there is none. If `make` itself gives the key
    /// a value, that one stays.
    pub fn get_or_insert_with(
        &self,
        mu: &Mutator<'h>,
        key: K,
        make: impl FnOnce() -> Gc<'h, V>,
    ) -> Gc<'h, V> {
        self.get(mu, &key).unwrap_or_else(|| {
            let new = mu.no_collect(make);
            self.get(mu, &key).unwrap_or_else(|| {
                self.insert(mu, key, new);
                new
            })
        })
    }

    /// Removes the entry for `key`, and returns its value.
    pub fn remove<Q: Hash + Eq + ?Sized>(&self, mu: &Mutator<'h>, key: &Q) -> Option<Gc<'h, V>>
    where
        K: Borrow<Q>,
    {
        self.table.entries.remove(mu, key)?.upgrade(mu)
    }

    /// Copies out the entries whose values have not been found unreachable, in no set order. The
    /// map may change meanwhile.
    pub fn iter(&self, mu: &Mutator<'h>) -> impl Iterator<Item = (K, Gc<'h, V>)> {
        self.table.entries.iter().filter_map(|(key, weak)| Some((key, weak.upgrade(mu)?)))
    }
}
