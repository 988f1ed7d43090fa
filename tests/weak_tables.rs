//! `WeakKeyMap`, `WeakValueMap` and `WeakSet` against a model, and under hazards.

use std::borrow::Borrow;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::time::Duration;

use mmgc::{
    Finalize, Gc, GcCell, GcMap, Heap, Mutator, Rebrand, Root, Str, Trace, Tracer, WeakKeyMap,
    WeakSet, WeakValueMap,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const STRESS: &str = "stress,verify";
const CONFIGS: [&str; 4] =
    ["verify", STRESS, "drc,verify", "nursery=4K,pause=0ns,quantum=1,verify"];

thread_local! {
    static TRACES: Cell<u64> = const { Cell::new(0) };
}

/// A number that counts how often it is traced.
#[derive(Rebrand)]
struct Node(u64);

// SAFETY: it has no pointers. It keeps the default shape, so that it is traced all the same.
unsafe impl Trace for Node {
    fn trace(&self, _: &mut Tracer<'_>) {
        TRACES.set(TRACES.get() + 1);
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl Borrow<u64> for Node {
    fn borrow(&self) -> &u64 {
        &self.0
    }
}

#[derive(Default, Trace)]
struct World<'h> {
    held: GcMap<'h, u64, Gc<'h, Node>>,
    edges: WeakKeyMap<'h, Node, Gc<'h, Node>>,
    names: WeakValueMap<'h, u64, Node>,
    nodes: WeakSet<'h, Node>,
    symbols: WeakSet<'h, Str>,
}

impl<'h> World<'h> {
    fn node(&self, mu: &Mutator<'h>, id: u64) -> Gc<'h, Node> {
        self.nodes.get_or_insert_with(mu, &id, || mu.alloc(Node(id)))
    }

    /// Holds a node in the slot that has its number.
    fn hold(&self, mu: &Mutator<'h>, id: u64) -> Gc<'h, Node> {
        let node = self.node(mu, id);
        self.held.insert(mu, id, node);
        node
    }

    fn counts(&self) -> [usize; 3] {
        [self.edges.count(), self.names.count(), self.nodes.count()]
    }

    fn prune(&self, mu: &Mutator<'h>) -> [usize; 3] {
        [self.edges.prune(mu), self.names.prune(mu), self.nodes.prune(mu)]
    }
}

/// A heap with a world in it, and one way to enter it.
struct Vm {
    heap: Heap,
    world: Root<Gc<'static, World<'static>>>,
    config: &'static str,
    scans_stack: bool,
}

impl Vm {
    fn new(config: &'static str, scans_stack: bool) -> Self {
        let mut heap = Heap::with_config(config.parse().unwrap());
        let world = heap.mutate(|mu| mu.root(mu.alloc(World::default())));
        Self { heap, world, config, scans_stack }
    }

    fn enter<R>(&mut self, body: impl for<'h> FnOnce(&Mutator<'h>, &World<'h>) -> R) -> R {
        let world = &self.world;
        if self.scans_stack {
            // SAFETY: these tests keep their pointers on the stack or in the heap.
            unsafe { self.heap.run(|mu| body(mu, world.get(mu))) }
        } else {
            self.heap.mutate(|mu| body(mu, world.get(mu)))
        }
    }

    fn counts(&mut self) -> [usize; 3] {
        self.enter(|_, world| world.counts())
    }

    /// Runs a whole cycle in the smallest steps, and returns how many it took.
    fn step_through_cycle(&mut self) -> u64 {
        self.heap.start_cycle();
        (1..).find(|_| !self.heap.step(Duration::ZERO)).unwrap()
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("with {:?}, under `run`: {}", self.config, self.scans_stack);
        }
    }
}

/// A new heap for each configuration and each entry.
fn everywhere() -> impl Iterator<Item = Vm> {
    CONFIGS.into_iter().flat_map(|config| [false, true].into_iter().map(|run| Vm::new(config, run)))
}

/// Most numbers are slots of `World::held`.
#[derive(Clone, Copy, Debug)]
enum Edit {
    New(u64),
    Release(u64),
    Link(u64, u64),
    Unlink(u64),
    Follow { from: u64, to: u64 },
    Name { name: u64, slot: u64 },
    Unname(u64),
    ReadName { name: u64, to: u64 },
    ReadMember { age: u64, to: u64 },
    ReadKey { nth: usize, to: u64 },
    Prune,
    Step(u64),
}

#[derive(Clone, Debug)]
enum Action {
    Enter(Vec<Edit>),
    StartCycle,
    CollectYoung,
    Reap,
    Collect,
}

fn actions() -> impl Strategy<Value = Vec<Action>> {
    use Edit::*;
    let n = || 0..8_u64;
    let edit = prop_oneof![
        6 => n().prop_map(New),
        1 => n().prop_map(Release),
        6 => (n(), n()).prop_map(|(key, value)| Link(key, value)),
        1 => n().prop_map(Unlink),
        2 => (n(), n()).prop_map(|(from, to)| Follow { from, to }),
        3 => (n(), n()).prop_map(|(name, slot)| Name { name, slot }),
        1 => n().prop_map(Unname),
        2 => (n(), n()).prop_map(|(name, to)| ReadName { name, to }),
        2 => (0..24_u64, n()).prop_map(|(age, to)| ReadMember { age, to }),
        1 => (0..8_usize, n()).prop_map(|(nth, to)| ReadKey { nth, to }),
        1 => Just(Prune),
        3 => n().prop_map(Step),
    ];
    let action = prop_oneof![
        12 => vec(edit, 1..12).prop_map(Action::Enter),
        2 => Just(Action::StartCycle),
        2 => Just(Action::CollectYoung),
        2 => Just(Action::Reap),
        1 => Just(Action::Collect),
    ];
    vec(action, 1..60)
}

/// The world by node numbers. It keeps unreachable nodes until a full collection, because a weak
/// read may bring one back, and then its entries must be intact.
#[derive(Default)]
struct Model {
    held: BTreeMap<u64, u64>,
    edges: BTreeMap<u64, u64>,
    names: BTreeMap<u64, u64>,
    nodes: BTreeSet<u64>,
    next: u64,
}

impl Model {
    fn reachable(&self) -> BTreeSet<u64> {
        let mut reached = BTreeSet::new();
        for &start in self.held.values() {
            let mut node = Some(start);
            while let Some(id) = node.filter(|&id| reached.insert(id)) {
                node = self.edges.get(&id).copied();
            }
        }
        reached
    }

    /// Checks a weak read, which may miss only an unreachable node.
    fn check_read(&self, found: Option<Gc<'_, Node>>, expected: Option<u64>) {
        match found {
            Some(node) => assert_eq!(Some(node.0), expected),
            None => assert!(expected.is_none_or(|id| !self.reachable().contains(&id))),
        }
    }

    fn hold<'h>(&mut self, mu: &Mutator<'h>, world: &World<'h>, slot: u64, node: Gc<'h, Node>) {
        world.held.insert(mu, slot, node);
        self.held.insert(slot, node.0);
    }

    /// Makes an edit to both, unless it names an empty slot.
    fn edit<'h>(&mut self, mu: &Mutator<'h>, world: &World<'h>, edit: Edit) -> Option<()> {
        let held = |slot| world.held.get(mu, &slot);
        let id = |node: Option<Gc<'h, Node>>| node.map(|node| node.0);
        match edit {
            Edit::New(slot) => {
                self.next += 1;
                self.nodes.insert(self.next);
                self.hold(mu, world, slot, world.node(mu, self.next));
            }
            Edit::Release(slot) => {
                assert_eq!(id(world.held.remove(mu, &slot)), self.held.remove(&slot));
            }
            Edit::Link(key, value) => {
                let (key, value) = (held(key)?, held(value)?);
                let old = self.edges.insert(key.0, value.0);
                assert_eq!(id(world.edges.insert(mu, key, value)), old);
            }
            Edit::Unlink(key) => {
                let key = held(key)?;
                assert_eq!(id(world.edges.remove(mu, key)), self.edges.remove(&key.0));
            }
            Edit::Follow { from, to } => {
                let key = held(from)?;
                let value = world.edges.get(mu, key);
                assert_eq!(id(value), self.edges.get(&key.0).copied());
                self.hold(mu, world, to, value?);
            }
            Edit::Name { name, slot } => {
                let node = held(slot)?;
                let old = self.names.insert(name, node.0);
                self.check_read(world.names.insert(mu, name, node), old);
            }
            Edit::Unname(name) => {
                let old = self.names.remove(&name);
                self.check_read(world.names.remove(mu, &name), old);
            }
            Edit::ReadName { name, to } => {
                let node = world.names.get(mu, &name);
                self.check_read(node, self.names.get(&name).copied());
                self.hold(mu, world, to, node?);
            }
            Edit::ReadMember { age, to } => {
                let number = self.next.checked_sub(age)?;
                let node = world.nodes.get(mu, &number);
                self.check_read(node, self.nodes.get(&number).copied());
                self.hold(mu, world, to, node?);
            }
            Edit::ReadKey { nth, to } => {
                let (key, value) = world.edges.iter(mu).nth(nth)?;
                assert_eq!(self.edges.get(&key.0), Some(&value.0));
                self.hold(mu, world, to, key);
            }
            Edit::Prune => _ = world.prune(mu),
            Edit::Step(steps) => (0..steps).for_each(|_| _ = mu.step(Duration::ZERO)),
        }
        Some(())
    }

    fn collect_and_compare(&mut self, vm: &mut Vm) {
        vm.heap.collect();
        self.nodes = self.reachable();
        self.edges.retain(|key, _| self.nodes.contains(key));
        self.names.retain(|_, node| self.nodes.contains(node));
        vm.enter(|mu, world| {
            let edges = world.edges.iter(mu).map(|(key, value)| (key.0, value.0));
            let names = world.names.iter(mu).map(|(name, node)| (name, node.0));
            assert_eq!(BTreeMap::from_iter(edges), self.edges);
            assert_eq!(BTreeMap::from_iter(names), self.names);
            assert_eq!(BTreeSet::from_iter(world.nodes.iter(mu).map(|node| node.0)), self.nodes);
            assert_eq!(world.counts(), [self.edges.len(), self.names.len(), self.nodes.len()]);
        });
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(4),
        max_shrink_iters: 300,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_tables_follow_the_model(actions in actions()) {
        for mut vm in everywhere() {
            let mut model = Model::default();
            for action in &actions {
                match action {
                    Action::Enter(edits) => vm.enter(|mu, world| {
                        edits.iter().for_each(|&edit| _ = model.edit(mu, world, edit));
                    }),
                    Action::StartCycle => vm.heap.start_cycle(),
                    Action::CollectYoung => vm.heap.collect_young(),
                    Action::Reap => vm.heap.reap(),
                    Action::Collect => model.collect_and_compare(&mut vm),
                }
            }
            model.collect_and_compare(&mut vm);
        }
    }
}

#[test]
fn a_value_that_refers_to_its_key_does_not_keep_it() {
    for mut vm in everywhere() {
        vm.enter(|mu, world| {
            let [a, b, c] = [0, 1, 2].map(|id| world.hold(mu, id));
            for (key, value) in [(a, a), (b, c), (c, b)] {
                world.edges.insert(mu, key, value);
            }
        });
        vm.heap.collect();
        assert_eq!(vm.counts(), [3, 0, 3]);
        vm.enter(|mu, world| world.held.clear(mu));
        vm.heap.collect();
        assert_eq!(vm.counts(), [0, 0, 0]);
        assert_eq!(vm.enter(|mu, world| world.prune(mu)), [3, 0, 3]);
    }
}

#[test]
fn the_values_of_a_dead_or_cleared_map_die_though_its_keys_live() {
    for mut vm in everywhere() {
        let map = vm.enter(|mu, world| {
            let map = mu.alloc(WeakKeyMap::new());
            for id in 0..10 {
                map.insert(mu, world.hold(mu, id), world.node(mu, id + 100));
                world.edges.insert(mu, world.hold(mu, id), world.node(mu, id + 200));
            }
            mu.root(map)
        });
        vm.heap.collect();
        assert_eq!(vm.counts(), [10, 0, 30]);
        drop(map);
        vm.heap.collect();
        assert_eq!(vm.counts(), [10, 0, 20]);
        vm.enter(|mu, world| world.edges.clear(mu));
        vm.heap.collect();
        assert_eq!(vm.counts(), [0, 0, 10]);
    }
}

/// The calls to `Trace` and the steps that a cycle takes over a chain, whose `n`th entry is at
/// `place(n, len)` along it.
fn work_for_chain(mut vm: Vm, len: u64, place: fn(u64, u64) -> u64) -> [u64; 2] {
    vm.enter(|mu, world| {
        mu.no_collect(|| {
            for id in (0..len).map(|n| place(n, len)) {
                world.edges.insert(mu, world.node(mu, id), world.node(mu, id + 1));
            }
            world.hold(mu, 0);
        });
    });
    vm.heap.collect();
    TRACES.set(0);
    let work = [vm.step_through_cycle(), TRACES.get()];
    assert_eq!(vm.counts()[0], len as usize);
    vm.enter(|mu, world| world.held.clear(mu));
    vm.heap.collect();
    assert_eq!(vm.counts(), [0, 0, 0]);
    work
}

#[test]
fn chains_take_linear_work_in_any_order() {
    let orders: [fn(u64, u64) -> u64; 3] =
        [|n, _| n, |n, len| len - 1 - n, |n, len| n * 7919 % len];
    for order in orders {
        for (short, long) in everywhere().zip(everywhere()) {
            let (short, long) =
                (work_for_chain(short, 200, order), work_for_chain(long, 1600, order));
            assert!(long[1] >= 1600, "every node is traced");
            assert!((0..2).all(|n| long[n] <= 16 * short[n]), "{short:?} grew to {long:?}");
        }
    }
}

#[test]
fn churn_leaves_a_bounded_number_of_dead_entries() {
    const LIVE: u64 = 40;
    const BATCH: u64 = 20;
    for mut vm in everywhere() {
        let rounds = if vm.config == STRESS { 30 } else { 300 };
        let mut sizes = Vec::new();
        for round in 0..rounds {
            vm.enter(|mu, world| {
                for id in round * BATCH..(round + 1) * BATCH {
                    let node = world.node(mu, id);
                    world.held.insert(mu, id % LIVE, node);
                    world.edges.insert(mu, node, node);
                    world.names.insert(mu, id, node);
                }
            });
            vm.heap.collect();
            sizes.push(vm.heap.stats().object_bytes);
        }
        assert_eq!(vm.counts(), [LIVE as usize; 3]);
        let dead = vm.enter(|mu, world| world.prune(mu));
        assert!(dead.iter().all(|&dead| dead <= 2 * LIVE as usize), "{dead:?}");
        assert!(sizes.last().unwrap() <= &(2 * sizes[10]), "{sizes:?}");
    }
}

#[test]
fn insertions_alone_remove_a_mass_of_dead_entries_a_few_at_a_time() {
    for (insertions, expected) in [(1, 280..=300), (200, 0..=0)] {
        for mut vm in everywhere() {
            vm.enter(|mu, world| mu.no_collect(|| (0..300).for_each(|id| _ = world.node(mu, id))));
            vm.heap.collect();
            let dead = vm.enter(|mu, world| {
                (0..insertions).for_each(|id| _ = world.hold(mu, 1000 + id));
                world.nodes.prune(mu)
            });
            assert!(expected.contains(&dead), "{dead} are left after {insertions}");
        }
    }
}

#[test]
fn pruning_and_counting_in_a_mark_keep_nothing_alive() {
    for mut vm in everywhere().filter(|vm| !vm.scans_stack) {
        vm.enter(|mu, world| {
            for id in 0..20 {
                let node = world.hold(mu, id);
                world.edges.insert(mu, node, node);
                world.names.insert(mu, id, node);
            }
        });
        vm.heap.collect();
        vm.enter(|mu, world| world.held.clear(mu));
        vm.heap.reap();
        vm.heap.start_cycle();
        while vm.enter(|mu, world| {
            _ = (world.prune(mu), world.counts());
            mu.step(Duration::ZERO)
        }) {}
        assert_eq!(vm.counts(), [0, 0, 0]);
    }
}

#[test]
fn a_read_at_any_step_of_a_cycle_gives_nothing_or_a_whole_chain() {
    type Read = for<'h> fn(&Mutator<'h>, &World<'h>) -> Option<Gc<'h, Node>>;
    let reads: [Read; 3] = [
        |mu, world| world.names.get(mu, &0),
        |mu, world| world.nodes.get(mu, &0),
        |mu, world| world.edges.iter(mu).map(|(key, _)| key).find(|key| key.0 == 0),
    ];
    for (mut vm, read) in reads.into_iter().flat_map(|read| everywhere().map(move |vm| (vm, read)))
    {
        for steps in 0.. {
            vm.enter(|mu, world| {
                world.names.insert(mu, 0, world.hold(mu, 0));
                for id in 0..3 {
                    world.edges.insert(mu, world.node(mu, id), world.node(mu, id + 1));
                }
            });
            vm.heap.collect();
            vm.enter(|mu, world| world.held.remove(mu, &0).map(drop));
            vm.heap.start_cycle();
            let is_running = (0..steps).all(|_| vm.heap.step(Duration::ZERO));
            let is_found = vm.enter(|mu, world| {
                read(mu, world).map(|node| world.held.insert(mu, 0, node)).is_some()
            });
            while vm.heap.step(Duration::ZERO) {}
            assert_eq!(vm.counts(), if is_found { [3, 1, 4] } else { [0; 3] }, "at step {steps}");
            if !is_running {
                break;
            }
        }
    }
}

/// The sweep skips a page that is being allocated from, so its dead cells outlast the cycle.
#[test]
fn a_dead_object_on_a_nursery_page_cannot_be_read_after_the_cycle() {
    for mut vm in everywhere().filter(|vm| !vm.scans_stack) {
        vm.enter(|mu, world| {
            world.hold(mu, 0);
            world.hold(mu, 1);
        });
        vm.heap.collect();
        vm.enter(|mu, world| world.held.remove(mu, &0).map(drop));
        vm.heap.reap();
        vm.heap.start_cycle();
        vm.enter(|mu, world| {
            world.hold(mu, 2);
            while mu.step(Duration::ZERO) {}
            assert!(world.nodes.get(mu, &0).is_none());
        });
    }
}

/// Until such a key is swept, its ephemeron names a value whose cell may have been reused.
#[test]
fn the_value_of_a_dead_key_on_a_nursery_page_is_not_recounted() {
    for mut vm in everywhere() {
        vm.enter(|mu, world| {
            let (key, _neighbour) = (world.hold(mu, 0), world.hold(mu, 1));
            world.edges.insert(mu, key, key);
        });
        vm.heap.collect();
        vm.enter(|mu, world| world.held.remove(mu, &0).map(drop));
        vm.heap.reap();
        vm.heap.start_cycle();
        vm.enter(|mu, world| {
            let key = world.hold(mu, 2);
            while mu.step(Duration::ZERO) {}
            world.edges.insert(mu, key, key);
        });
        vm.heap.collect();
        assert_eq!(vm.counts(), [1, 0, 2]);
    }
}

#[test]
fn a_new_key_at_a_dead_keys_address_has_no_entry() {
    let mut reuses = 0;
    for mut vm in everywhere() {
        let addresses = vm.enter(|mu, world| {
            let add = |id| {
                let key = mu.alloc(Node(id));
                world.edges.insert(mu, key, key);
                Gc::as_ptr(key).addr()
            };
            mu.no_collect(|| BTreeSet::from_iter((0..50).map(add)))
        });
        vm.heap.collect();
        vm.enter(|mu, world| {
            for id in 0..50 {
                let key = world.hold(mu, id);
                reuses += usize::from(addresses.contains(&Gc::as_ptr(key).addr()));
                assert!(!world.edges.contains_key(mu, key));
                if id % 2 == 0 {
                    assert!(world.edges.remove(mu, key).is_none());
                }
                assert!(world.edges.insert(mu, key, key).is_none());
                assert_eq!(world.edges.get(mu, key).unwrap().0, id);
            }
        });
    }
    assert!(reuses > 0, "no address was reused");
}

#[derive(Trace)]
struct Mortal<'h> {
    notes: Gc<'h, WeakKeyMap<'h, Mortal<'h>, Gc<'h, u64>>>,
    total: Gc<'h, GcCell<u64>>,
}

impl<'h> Finalize<'h> for Mortal<'h> {
    fn finalize(this: Gc<'h, Self>, mu: &Mutator<'h>) {
        this.total.set(mu, this.total.get() + *this.notes.get(mu, this).unwrap());
    }
}

#[test]
fn a_finalizer_finds_the_value_of_its_object() {
    for first in [Heap::collect, Heap::collect_young, Heap::reap] {
        for mut vm in everywhere() {
            let shared = vm.enter(|mu, _| {
                let (notes, total) = (mu.alloc(WeakKeyMap::new()), mu.alloc(GcCell::new(0)));
                for note in 1..=10 {
                    notes.insert(mu, mu.alloc_finalized(Mortal { notes, total }), mu.alloc(note));
                }
                mu.root(Mortal { notes, total })
            });
            first(&mut vm.heap);
            vm.heap.collect();
            assert_eq!(vm.heap.run_finalizers(), 10);
            vm.heap.collect();
            vm.enter(|mu, _| {
                assert_eq!((shared.get(mu).total.get(), shared.get(mu).notes.count()), (55, 0));
            });
        }
    }
}

#[test]
fn a_reap_clears_old_entries_with_no_major_collection() {
    for mut vm in everywhere().filter(|vm| vm.config.contains("drc")) {
        vm.enter(|mu, world| {
            world.names.insert(mu, 0, world.hold(mu, 0));
            for id in 0..10 {
                world.edges.insert(mu, world.node(mu, id), world.node(mu, id + 1));
            }
        });
        vm.heap.reap();
        assert_eq!(vm.counts(), [10, 1, 11]);
        vm.enter(|mu, world| world.held.clear(mu));
        vm.heap.reap();
        assert_eq!(vm.counts(), [0, 0, 0]);
        assert_eq!(vm.heap.stats().major_collections, 0);
    }
}

#[test]
fn a_string_is_interned_for_as_long_as_it_is_held() {
    for mut vm in everywhere() {
        let oak = vm.enter(|mu, world| {
            let [oak, ..] =
                ["oak", "", "elm", "oak"].map(|text| world.symbols.intern_str(mu, text));
            mu.root(oak)
        });
        vm.heap.collect();
        vm.enter(|mu, world| {
            let oak = *oak.get(mu);
            assert_eq!(world.symbols.count(), 1);
            assert!(Gc::ptr_eq(world.symbols.intern_str(mu, "oak"), oak));
            assert!(Gc::ptr_eq(world.symbols.get(mu, &*mu.alloc_str("oak")).unwrap(), oak));
            assert_eq!(world.symbols.intern_str(mu, "elm").as_str(), "elm");
        });
    }
}

#[test]
fn a_closure_that_adds_the_same_key_wins_and_cannot_collect() {
    for mut vm in everywhere() {
        vm.enter(|mu, world| {
            let first = world.hold(mu, 0);
            let named = world.names.get_or_insert_with(mu, 7, || {
                assert!(!mu.collect());
                world.names.insert(mu, 7, first);
                mu.alloc(Node(9))
            });
            assert!(Gc::ptr_eq(named, first));
            let member = world.nodes.get_or_insert_with(mu, &1, || {
                assert!(!mu.collect());
                mu.alloc(Node(world.hold(mu, 1).0))
            });
            assert!(Gc::ptr_eq(member, world.held.get(mu, &1).unwrap()));
            assert_eq!(world.counts(), [0, 1, 2]);
        });
    }
}

#[test]
fn the_vms_comparisons_may_collide_and_fail() {
    for mut vm in everywhere() {
        vm.enter(|mu, world| {
            let set = &world.nodes;
            let intern = |id| {
                let is_equal = |node: Gc<'_, Node>| Ok::<_, &str>(node.0 == id);
                set.intern_with(mu, 0, is_equal, || Ok(mu.alloc(Node(id)))).unwrap()
            };
            (0..20).for_each(|id| _ = world.held.insert(mu, id, intern(id)));
            assert!(world.held.iter().all(|(id, node)| Gc::ptr_eq(intern(id), node)));
            assert_eq!(set.get_with(mu, 0, |_| Err("equal")).err(), Some("equal"));
            assert_eq!(set.intern_with(mu, 0, |_| Ok(false), || Err("make")).err(), Some("make"));
            assert_eq!(set.count(), 20);
        });
    }
}
