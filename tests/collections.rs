//! `GcVec`, `GcMap` and `GcStr` against the standard library's containers, and under hazards.

use std::cell::Cell;
use std::convert::Infallible;
use std::fmt::{Debug, Write};
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};

use mmgc::{Gc, GcMap, GcStr, GcVec, Heap, Mutator, Trace, Tracer};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const STRESS: &str = "stress,verify";
/// Collects and promotes often, and marks in the smallest steps.
const SLICED: &str = "verify,nursery=32K,pause=1us,quantum=1";

fn run<R>(config: &str, body: impl for<'h> FnOnce(&Mutator<'h>) -> R) -> R {
    // SAFETY: these tests keep their pointers on the stack or in the heap, except where they check
    // that a collection protects its source.
    unsafe { Heap::with_config(config.parse().unwrap()).run(body) }
}

/// Runs `body` under both entries.
fn everywhere(body: impl for<'h> Fn(&Mutator<'h>)) {
    run(STRESS, &body);
    run(SLICED, &body);
    Heap::with_config(SLICED.parse().unwrap()).mutate(&body);
}

fn panics<R>(body: impl FnOnce() -> R) -> bool {
    catch_unwind(AssertUnwindSafe(body)).is_err()
}

/// A list that takes many steps to mark, so that under stress most stores land inside a mark.
fn ballast<'h>(mu: &Mutator<'h>) -> Gc<'h, GcVec<'h, Gc<'h, u64>>> {
    let ballast = mu.alloc(GcVec::new());
    ballast.extend(mu, (0..3000).map(|n| mu.alloc(n)));
    ballast
}

/// An element that stands for a number.
trait Element<'h>: Trace + Copy + 'h {
    fn new(mu: &Mutator<'h>, number: u64) -> Self;
    fn number(self) -> u64;
}

impl<'h> Element<'h> for Gc<'h, u64> {
    fn new(mu: &Mutator<'h>, number: u64) -> Self {
        mu.alloc(number)
    }

    fn number(self) -> u64 {
        *self
    }
}

/// Seven of these fill a chunk, so short vectors cross many boundaries.
#[derive(Clone, Copy, Trace)]
#[repr(align(64))]
struct Wide<'h>(Gc<'h, u64>, [u64; 1023]);

impl<'h> Element<'h> for Wide<'h> {
    fn new(mu: &Mutator<'h>, number: u64) -> Self {
        Self(mu.alloc(number), [0; _])
    }

    fn number(self) -> u64 {
        *self.0
    }
}

/// A pointer that is not aligned, and that the stack scan therefore cannot be relied on to find.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Packed<'h>(u8, Gc<'h, u64>);

// SAFETY: it reports its one pointer.
unsafe impl Trace for Packed<'_> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        { self.1 }.trace(tracer);
    }
}

impl<'h> Element<'h> for Packed<'h> {
    fn new(mu: &Mutator<'h>, number: u64) -> Self {
        Self(0, mu.alloc(number))
    }

    fn number(self) -> u64 {
        *{ self.1 }
    }
}

#[derive(Clone, Debug)]
enum VecStep {
    Push,
    Pop,
    Set(Index),
    Insert(Index),
    Remove(Index),
    Swap(Index, Index),
    SwapRemove(Index),
    Resize(usize),
    Fill(Index, Index),
    CopyWithin(Index, Index, Index),
    Extend(usize),
    ExtendFromSlice(usize),
    Retain(u64),
    Clear,
}

fn vec_steps() -> impl Strategy<Value = Vec<VecStep>> {
    use VecStep::*;
    let index = any::<Index>;
    let step = prop_oneof![
        6 => Just(Push),
        6 => Just(Pop),
        2 => index().prop_map(Set),
        2 => index().prop_map(Insert),
        2 => index().prop_map(Remove),
        2 => (index(), index()).prop_map(|(a, b)| Swap(a, b)),
        2 => index().prop_map(SwapRemove),
        2 => (0..60usize).prop_map(Resize),
        1 => (index(), index()).prop_map(|(a, b)| Fill(a, b)),
        3 => (index(), index(), index()).prop_map(|(a, b, to)| CopyWithin(a, b, to)),
        2 => (0..20usize).prop_map(Extend),
        2 => (0..20usize).prop_map(ExtendFromSlice),
        1 => (2..5u64).prop_map(Retain),
        1 => Just(Clear),
    ];
    vec(step, 0..50)
}

fn check_vec<'h, T: Element<'h>>(mu: &Mutator<'h>, steps: &[VecStep]) {
    let (real, mut model) = (mu.alloc(GcVec::<T>::new()), Vec::new());
    for (step, n) in steps.iter().zip((0..).step_by(100)) {
        let len = model.len();
        let range = |a: &Index, b: &Index| {
            let (a, b) = (a.index(len + 1), b.index(len + 1));
            a.min(b)..a.max(b)
        };
        match step {
            VecStep::Push => {
                real.push(mu, T::new(mu, n));
                model.push(n);
            }
            VecStep::Pop => assert_eq!(real.pop(mu).map(T::number), model.pop()),
            VecStep::Insert(at) => {
                real.insert(mu, at.index(len + 1), T::new(mu, n));
                model.insert(at.index(len + 1), n);
            }
            VecStep::Resize(len) => {
                real.resize(mu, *len, T::new(mu, n));
                model.resize(*len, n);
            }
            VecStep::Fill(a, b) => {
                real.fill(mu, range(a, b), T::new(mu, n));
                model[range(a, b)].fill(n);
            }
            VecStep::CopyWithin(a, b, to) => {
                let to = to.index(len - range(a, b).len() + 1);
                real.copy_within(mu, range(a, b), to);
                model.copy_within(range(a, b), to);
            }
            VecStep::Extend(count) => {
                real.extend(mu, (n..).take(*count).map(|n| T::new(mu, n)));
                model.extend((n..).take(*count));
            }
            VecStep::ExtendFromSlice(count) => {
                let source: Vec<_> =
                    mu.no_collect(|| (n..).take(*count).map(|n| T::new(mu, n)).collect());
                real.extend_from_slice(mu, &source);
                model.extend((n..).take(*count));
            }
            VecStep::Retain(divisor) => {
                real.retain(mu, |value| value.number() % divisor != 0);
                model.retain(|number| number % divisor != 0);
            }
            VecStep::Clear => {
                real.clear(mu);
                model.clear();
            }
            _ if len == 0 => {}
            VecStep::Set(at) => {
                real.set(mu, at.index(len), T::new(mu, n));
                model[at.index(len)] = n;
            }
            VecStep::Remove(at) => {
                assert_eq!(real.remove(mu, at.index(len)).number(), model.remove(at.index(len)));
            }
            VecStep::Swap(a, b) => {
                real.swap(mu, a.index(len), b.index(len));
                model.swap(a.index(len), b.index(len));
            }
            VecStep::SwapRemove(at) => {
                let at = at.index(len);
                assert_eq!(real.swap_remove(mu, at).number(), model.swap_remove(at));
            }
        }
        assert_eq!(real.len(), model.len());
        assert_eq!(real.last().map(T::number), model.last().copied());
        assert_eq!(real.iter().map(T::number).collect::<Vec<_>>(), model);
    }
    assert!(real.iter().rev().map(T::number).eq(model.into_iter().rev()));
}

#[derive(Clone, Debug)]
enum MapStep {
    Insert(u64),
    Remove(u64),
    PopFirst,
    Clear,
}

/// Phases of growth and of shrinking, so that buckets split and holes are compacted.
fn map_steps() -> impl Strategy<Value = Vec<MapStep>> {
    let phase = (1..10u32, 4..60u64).prop_flat_map(|(growth, keys)| {
        let step = prop_oneof![
            growth * 40 => (0..keys).prop_map(MapStep::Insert),
            (10 - growth) * 40 => (0..keys).prop_map(MapStep::Remove),
            20 => Just(MapStep::PopFirst),
            1 => Just(MapStep::Clear),
        ];
        vec(step, 0..100)
    });
    vec(phase, 1..6).prop_map(|phases| phases.concat())
}

type Map<'h> = GcMap<'h, Gc<'h, u64>, Gc<'h, u64>>;

/// With `hashes`, it uses the `_with` methods, that many hashes, and an equality that allocates.
fn check_map(mu: &Mutator<'_>, steps: &[MapStep], hashes: Option<u64>) {
    let (real, mut model) = (mu.alloc(Map::new()), Vec::<(u64, u64)>::new());
    let is = |key| move |other: Gc<'_, u64>| Ok::<_, Infallible>(*mu.alloc(key) == *other);
    for (step, n) in steps.iter().zip(0..) {
        let position = |key| model.iter().position(|entry| entry.0 == key);
        match *step {
            MapStep::Insert(key) => {
                let (boxed, value) = (mu.alloc(key), mu.alloc(n));
                let old = match hashes {
                    Some(count) => {
                        real.insert_with(mu, key % count, boxed, value, is(key)).unwrap()
                    }
                    None => real.insert(mu, boxed, value),
                };
                let expected = position(key).map(|at| std::mem::replace(&mut model[at].1, n));
                model.extend(expected.is_none().then_some((key, n)));
                assert_eq!(old.map(|old| *old), expected);
            }
            MapStep::Remove(key) => {
                let old = match hashes {
                    Some(count) => real.remove_with(mu, key % count, is(key)).unwrap(),
                    None => real.remove(mu, &mu.alloc(key)),
                };
                assert_eq!(old.map(|old| *old), position(key).map(|at| model.remove(at).1));
            }
            MapStep::PopFirst => {
                let expected = (!model.is_empty()).then(|| model.remove(0));
                assert_eq!(real.pop_first(mu).map(|(key, value)| (*key, *value)), expected);
            }
            MapStep::Clear => {
                real.clear(mu);
                model.clear();
            }
        }
        assert_eq!(real.len(), model.len());
        assert_eq!(real.iter().map(|(key, value)| (*key, *value)).collect::<Vec<_>>(), model);
    }
    for (key, value) in model {
        let found = match hashes {
            Some(count) => real.get_with(key % count, is(key)).unwrap(),
            None => real.get(mu, &mu.alloc(key)),
        };
        assert_eq!(found.map(|found| *found), Some(value));
    }
}

#[derive(Clone, Debug)]
enum StrStep {
    Push(char),
    PushStr(String),
    Double,
    Pop,
    Truncate(Index),
    Lend,
    Release,
}

fn str_steps() -> impl Strategy<Value = Vec<StrStep>> {
    let step = prop_oneof![
        any::<char>().prop_map(StrStep::Push),
        vec(any::<char>(), 0..40).prop_map(|text| StrStep::PushStr(text.into_iter().collect())),
        Just(StrStep::Double),
        Just(StrStep::Pop),
        any::<Index>().prop_map(StrStep::Truncate),
        Just(StrStep::Lend),
        Just(StrStep::Release),
    ];
    vec(step, 0..50)
}

fn check_str(mu: &Mutator<'_>, steps: &[StrStep]) {
    let (real, mut model) = (mu.alloc(GcStr::new()), String::new());
    let mut loans = [None, None];
    for (step, n) in steps.iter().zip(0..) {
        match step {
            StrStep::Push(character) => {
                real.push(mu, *character);
                model.push(*character);
            }
            StrStep::PushStr(text) => {
                write!(real.writer(mu), "{text}").unwrap();
                model.push_str(text);
            }
            StrStep::Double => {
                real.push_str(mu, &real.borrow());
                model.extend_from_within(..);
            }
            StrStep::Pop => assert_eq!(real.pop(mu), model.pop()),
            StrStep::Truncate(at) => {
                let len = model.floor_char_boundary(at.index(model.len() + 1));
                real.truncate(mu, len);
                model.truncate(len);
            }
            StrStep::Lend => loans[n % 2] = Some((real.borrow(), model.clone())),
            StrStep::Release => loans[n % 2] = None,
        }
        assert_eq!(real.to_str(mu).as_str(), model);
        for (loan, text) in loans.iter().flatten() {
            assert_eq!(**loan, **text);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn vec_of_pointers_matches_its_model(steps in vec_steps()) {
        everywhere(|mu| check_vec::<Gc<u64>>(mu, &steps));
    }

    #[test]
    fn vec_of_many_chunks_matches_its_model(steps in vec_steps()) {
        everywhere(|mu| check_vec::<Wide>(mu, &steps));
    }

    #[test]
    fn vec_of_unaligned_pointers_matches_its_model(steps in vec_steps()) {
        everywhere(|mu| check_vec::<Packed>(mu, &steps));
    }

    #[test]
    fn map_matches_its_model(steps in map_steps()) {
        everywhere(|mu| check_map(mu, &steps, None));
    }

    #[test]
    fn map_with_poor_hashes_matches_its_model(steps in map_steps(), hashes in 4..30u64) {
        everywhere(|mu| check_map(mu, &steps, Some(hashes)));
    }

    #[test]
    fn string_matches_its_model(steps in str_steps()) {
        everywhere(|mu| check_str(mu, &steps));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn collections_change_in_the_middle_of_a_mark(vec in vec_steps(), map in map_steps()) {
        run(STRESS, |mu| {
            let ballast = ballast(mu);
            check_vec::<Wide>(mu, &vec);
            check_map(mu, &map[..map.len().min(60)], None);
            assert_eq!(ballast.len(), 3000);
        });
    }
}

#[test]
fn young_pointers_cross_a_chunk_boundary_during_a_mark() {
    run(STRESS, |mu| {
        let vec = mu.alloc(GcVec::new());
        vec.extend(mu, (0..8180).map(|n| mu.alloc(n)));
        let mut model: Vec<u64> = (0..8180).collect();
        let cycles = mu.stats().major_collections;
        for n in 0..30 {
            // The last element moves to the front, which the mark has passed.
            let last = vec.pop(mu).unwrap();
            vec.insert(mu, 0, last);
            vec.push(mu, mu.alloc(n));
            model.rotate_right(1);
            model.push(n);
        }
        assert!((1..15).contains(&(mu.stats().major_collections - cycles)));
        assert!(vec.iter().map(|n| *n).eq(model));
    });
}

#[test]
fn large_collections_outlive_their_entry() {
    const LEN: u64 = 30_000;
    let mut heap = Heap::with_config(SLICED.parse().unwrap());
    let root =
        heap.mutate(|mu| mu.root(mu.alloc((GcVec::<Gc<u64>>::new(), Map::new(), GcStr::new()))));
    for start in (0..LEN).step_by(10_000) {
        heap.mutate(|mu| {
            let (vec, map, text) = root.get(mu).as_ref();
            for n in start..start + 10_000 {
                vec.push(mu, mu.alloc(n));
                map.insert(mu, mu.alloc(n), mu.alloc(n + 1));
                text.push(mu, 'é');
                if n % 3 == 2 {
                    map.remove(mu, &mu.alloc(n - 1));
                    map.remove(mu, &mu.alloc(n - 2));
                }
            }
        });
    }
    heap.collect();
    heap.mutate(|mu| {
        let (vec, map, text) = root.get(mu).as_ref();
        assert!(vec.iter().map(|n| *n).eq(0..LEN));
        assert!(map.keys().map(|n| *n).eq((2..LEN).step_by(3)));
        assert!(map.keys().all(|key| *map.get(mu, &key).unwrap() == *key + 1));
        assert_eq!(*text, *"é".repeat(LEN as usize));
    });
}

#[test]
fn the_only_reference_is_in_a_local_vector_that_is_growing() {
    run(STRESS, |mu| {
        let source: Vec<_> = mu.no_collect(|| (0..20).map(|n| Wide::new(mu, n)).collect());
        let vec = GcVec::from_slice(mu, &source);
        (20..60).for_each(|n| vec.push(mu, Wide::new(mu, n)));
        mu.collect();
        assert!(vec.iter().map(Wide::number).eq(0..60));
    });
}

#[test]
fn a_slot_is_set_and_then_popped_before_a_collection() {
    let mut heap = Heap::with_config(STRESS.parse().unwrap());
    let root = heap.mutate(|mu| mu.root(mu.alloc(GcVec::from_slice(mu, &[mu.alloc(0u64); 3]))));
    heap.collect();
    let before = heap.stats().object_bytes;
    heap.mutate(|mu| {
        let vec = root.get(mu);
        vec.set(mu, 2, mu.alloc(1));
        assert_eq!(*vec.pop(mu).unwrap(), 1);
    });
    heap.collect();
    assert_eq!(heap.stats().object_bytes, before);
}

#[test]
fn elements_of_any_size_work() {
    fn check<'h, T: Trace + Copy + PartialEq + Debug + 'h>(mu: &Mutator<'h>, value: T, len: usize) {
        let vec = GcVec::with_capacity(mu, 1);
        vec.resize(mu, len, value);
        vec.push(mu, value);
        vec.insert(mu, 1, value);
        assert_eq!(vec.remove(mu, 0), value);
        assert_eq!(vec.to_vec(), std::vec![value; len + 1]);
        assert_eq!(std::iter::from_fn(|| vec.pop(mu)).count(), len + 1);
    }
    run(STRESS, |mu| {
        check(mu, (), 100_000);
        check(mu, [1u8; 11], 13_000);
        check(mu, 7u128, 9000);
        check(mu, [2u8; 70_000], 3);
    });
}

#[test]
fn hovering_at_a_chunk_boundary_allocates_nothing() {
    Heap::new().mutate(|mu| {
        let vec = GcVec::new();
        vec.resize(mu, 8200, 0u64);
        let before = mu.stats().allocated_bytes;
        for _ in 0..10 {
            (0..20).for_each(|_| _ = vec.pop(mu));
            (0..20).for_each(|n| vec.push(mu, n));
        }
        assert_eq!(mu.stats().allocated_bytes, before);
    });
}

#[test]
fn bad_indices_panic_and_change_nothing() {
    Heap::new().mutate(|mu| {
        let (vec, text) = (GcVec::from_slice(mu, &[1, 2, 3]), GcStr::from_str(mu, "é"));
        assert!(panics(|| vec.set(mu, 3, 0)));
        assert!(panics(|| vec.insert(mu, 4, 0)));
        assert!(panics(|| vec.remove(mu, 3)));
        assert!(panics(|| vec.swap(mu, 0, 3)));
        assert!(panics(|| vec.fill(mu, ..=usize::MAX, 0)));
        assert!(panics(|| vec.copy_within(mu, 1.., 2)));
        assert!(panics(|| text.truncate(mu, 1)));
        assert_eq!(format!("{vec:?} {text:?}"), r#"[1, 2, 3] "é""#);
    });
}

#[test]
fn a_map_used_as_a_queue_stays_small() {
    for len in [1, 5, 1000] {
        let mut heap = Heap::new();
        let root = heap.mutate(|mu| {
            let map = mu.alloc(GcMap::new());
            for n in 0..100_000u64 {
                map.insert(mu, n, n);
                if n >= len {
                    assert_eq!(map.remove(mu, &map.first().unwrap().0), Some(n - len));
                }
            }
            mu.root(map)
        });
        heap.collect();
        assert!(heap.stats().object_bytes < 1024 + 200 * len as usize);
        drop(root);
    }
}

#[test]
fn a_map_iterator_follows_every_change() {
    Heap::new().mutate(|mu| {
        let map = GcMap::new();
        (0..100).for_each(|n| _ = map.insert(mu, n, 0));
        let mut seen = Vec::new();
        for (n, value) in &map {
            seen.push(n + value);
            map.remove(mu, &n);
            map.remove(mu, &(n + 1));
            match n {
                ..98 => _ = map.insert(mu, n + 2, 1),
                98 => _ = map.insert(mu, 200, 0),
                200 => {
                    map.clear(mu);
                    map.insert(mu, 300, 0);
                }
                _ => {}
            }
        }
        let expected = [0].into_iter().chain((3..100).step_by(2)).chain([200, 300]);
        assert_eq!(seen, expected.collect::<Vec<_>>());
    });
}

#[test]
fn a_panic_in_hash_or_eq_leaves_the_map_usable() {
    #[derive(Clone, Copy, Trace)]
    enum Key {
        Good(u32),
        BadHash,
        BadEq,
    }
    impl Hash for Key {
        fn hash<H: Hasher>(&self, _: &mut H) {
            assert!(!matches!(self, Key::BadHash));
        }
    }
    impl PartialEq for Key {
        fn eq(&self, other: &Self) -> bool {
            let (Key::Good(a), Key::Good(b)) = (self, other) else { panic!("a bad key") };
            a == b
        }
    }
    impl Eq for Key {}

    run(STRESS, |mu| {
        let map = mu.alloc(GcMap::new());
        for n in 0..20 {
            map.insert(mu, Key::Good(n), mu.alloc(n));
            assert!(panics(|| map.insert(mu, Key::BadHash, mu.alloc(0))));
            assert!(panics(|| map.remove(mu, &Key::BadEq)));
        }
        assert!(mu.collect(), "collection is still deferred");
        assert!(map.values().map(|n| *n).eq(0..20));
    });
}

#[test]
fn equality_may_change_the_map() {
    type Map<'h> = GcMap<'h, u64, u64>;
    fn insert<'h>(mu: &Mutator<'h>, map: &Map<'h>, hash: u64, key: u64, value: u64) {
        map.insert_with(mu, hash, key, value, |other| Ok::<_, ()>(other == key)).unwrap();
    }
    fn remove<'h>(mu: &Mutator<'h>, map: &Map<'h>, hash: u64, key: u64) {
        map.remove_with(mu, hash, |other| Ok::<_, ()>(other == key)).unwrap();
    }
    /// Sets `key` to 99 among the colliding keys 0 to 4, and calls `meddle` in each comparison.
    fn meddled(
        key: u64,
        meddle: impl for<'h> Fn(&Mutator<'h>, &Map<'h>, u64),
    ) -> (Option<u64>, Vec<(u64, u64)>) {
        run(STRESS, |mu| {
            let (map, calls) = (mu.alloc(Map::new()), Cell::new(0));
            (0..5).for_each(|n| insert(mu, &map, 0, n, n));
            let old = map.insert_with(mu, 0, key, 99, |other| {
                meddle(mu, &map, calls.replace(calls.get() + 1));
                mu.collect();
                Ok::<_, ()>(other == key)
            });
            assert_eq!(map.iter().count(), map.len());
            (old.unwrap(), map.iter().filter(|&(other, _)| other == key).collect())
        })
    }

    let churned = meddled(0, |mu, map, _| {
        (100..150).for_each(|n| insert(mu, map, n, n, n));
        (100..150).for_each(|n| remove(mu, map, n, n));
    });
    assert_eq!(churned, (Some(0), vec![(0, 99)]));
    assert_eq!(meddled(4, |mu, map, _| remove(mu, map, 0, 4)), (None, vec![(4, 99)]));
    assert_eq!(meddled(0, |mu, map, _| remove(mu, map, 0, 3)), (Some(0), vec![(0, 99)]));
    assert_eq!(meddled(4, |mu, map, _| insert(mu, map, 0, 4, 7)), (Some(7), vec![(4, 99)]));
    assert_eq!(meddled(9, |mu, map, _| insert(mu, map, 0, 9, 7)), (Some(7), vec![(9, 99)]));
    assert_eq!(meddled(4, |mu, map, _| map.clear(mu)), (None, vec![(4, 99)]));
    let endless = meddled(9, |mu, map, call| insert(mu, map, 0, 100 + call, 0));
    assert_eq!(endless, (None, vec![(9, 99)]));
}

#[test]
fn a_failed_comparison_changes_nothing() {
    Heap::new().mutate(|mu| {
        let map = GcMap::new();
        assert_eq!(map.insert_with(mu, 0, 1, 1, |_| Err("no")), Ok(None));
        assert_eq!(map.insert_with(mu, 0, 2, 2, |_| Err("no")), Err("no"));
        assert_eq!(map.remove_with(mu, 0, |_| Err("no")), Err("no"));
        assert_eq!(format!("{map:?}"), "{1: 1}");
    });
}
