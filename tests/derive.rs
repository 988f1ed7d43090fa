//! What derived and standard types trace, and what their shapes and brands are.
#![forbid(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::num::NonZero;
use std::rc::Rc;
use std::time::Duration;

use mmgc::{
    Config, Finalize, Gc, GcCell, GcRefCell, GcRoot, Heap, Mutator, Owned, Rebrand, Shape, Trace,
};

thread_local!(static LIVE: Cell<usize> = const { Cell::new(0) });

/// Counts itself in `LIVE`. Having no parameters, it may implement `Drop`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Trace)]
struct Probe(usize);

impl Drop for Probe {
    fn drop(&mut self) {
        LIVE.set(LIVE.get() - 1);
    }
}

type Pointer<'h> = Gc<'h, Probe>;

fn probe<'h>(mu: &Mutator<'h>) -> Pointer<'h> {
    mu.alloc(Probe(LIVE.replace(LIVE.get() + 1)))
}

fn heap() -> Heap {
    Heap::with_config(Config::new().verify(true))
}

/// Checks that the probes made by `hold` live for just as long as the handle that it returns.
#[track_caller]
fn assert_keeps<H>(hold: impl for<'h> FnOnce(&'h Mutator<'h>) -> H) {
    let mut heap = heap();
    let handle = heap.mutate(hold);
    let made = LIVE.get();
    assert!(made > 0);
    heap.collect_young();
    heap.collect();
    assert_eq!(LIVE.get(), made, "a reachable object was freed");
    drop(handle);
    heap.collect();
    assert_eq!(LIVE.get(), 0, "an unreachable object was kept");
}

/// Checks each value as an object, which may be scanned by its shape, and as a root, which is
/// scanned by its `trace` method.
macro_rules! assert_traced {
    (|$mu:ident| $($value:expr),+ $(,)?) => {$(
        assert_keeps(|$mu| $mu.root($mu.alloc($value)));
        assert_keeps(|$mu| $mu.root($value));
    )+};
}

#[derive(Trace)]
struct Record<'h> {
    small: u8,
    first: Pointer<'h>,
    #[trace(skip)]
    _hits: Cell<u32>,
    #[trace(skip)]
    _order: std::cmp::Ordering,
    name: Owned<String>,
    second: GcCell<Option<Pointer<'h>>>,
}

#[derive(Trace)]
struct Pair<A, B = A>(A, B);

#[derive(Trace)]
enum Value<'h> {
    Nil,
    Integer(usize),
    One(#[trace(skip)] (), Pointer<'h>),
    Two { left: Pointer<'h>, right: Option<Gc<'h, Self>> },
}

#[derive(Trace)]
#[trace(owning)]
enum Tree<T> {
    Leaf(T),
    Branch(Vec<Tree<T>>, Option<Box<Self>>),
}

#[test]
fn struct_fields_are_traced() {
    assert_traced!(
        |mu| Record {
            small: 1,
            first: probe(mu),
            _hits: Cell::new(2),
            _order: std::cmp::Ordering::Less,
            name: Owned::new("record".to_owned()),
            second: GcCell::new(Some(probe(mu))),
        },
        Pair(usize::MAX, probe(mu)),
        Pair(Pair(probe(mu), 1_u8), Pair(2_u8, probe(mu))),
    );
}

#[test]
fn the_fields_of_each_variant_are_traced() {
    assert_traced!(
        |mu| Value::One((), probe(mu)),
        Value::Two { left: probe(mu), right: Some(mu.alloc(Value::One((), probe(mu)))) },
        [Value::Nil, Value::Integer(usize::MAX), Value::One((), probe(mu))],
    );
}

#[test]
fn inline_types_are_traced() {
    assert_traced!(
        |mu| (probe(mu),),
        (1_u8, probe(mu), 'x', probe(mu), 1.5, (), true, probe(mu)),
        [Some(probe(mu)), None, Some(probe(mu))],
        [Some(Some(probe(mu))), Some(None), None],
        [Ok(probe(mu)), Err(probe(mu))],
        probe(mu)..probe(mu),
    );
}

#[test]
fn pointers_are_traced_on_both_sides_of_the_plain_shape_limit() {
    assert_traced!(
        |mu| [(); 64].map(|()| probe(mu)),
        [(); 65].map(|()| probe(mu)),
        [(); 33].map(|()| (usize::MAX, probe(mu))),
        Pair([usize::MAX; 100], probe(mu)),
        Pair(probe(mu), [usize::MAX; 100]),
    );
}

#[test]
fn containers_are_traced() {
    assert_traced!(
        |mu| GcRefCell::new(Box::new(probe(mu))),
        GcRefCell::new(Box::<[_]>::from([probe(mu), probe(mu)])),
        GcRefCell::new(Vec::from_iter((0..2000).map(|_| probe(mu)))),
        GcRefCell::new(VecDeque::from([probe(mu), probe(mu)])),
        GcRefCell::new(BTreeSet::from([probe(mu), probe(mu)])),
        GcRefCell::new(HashSet::from([probe(mu), probe(mu)])),
        GcRefCell::new(BTreeMap::from([(probe(mu), probe(mu))])),
        GcRefCell::new(HashMap::from([(probe(mu), probe(mu))])),
        GcRefCell::new(HashMap::from([("key".to_owned(), probe(mu))])),
        GcRefCell::new(Tree::Branch(
            vec![Tree::Leaf(probe(mu))],
            Some(Box::new(Tree::Leaf(probe(mu))))
        )),
    );
}

#[test]
fn generic_parameters_of_every_kind_are_traced() {
    #[derive(Trace)]
    struct Bounded<'a, T: Copy + 'a, const N: usize>([T; N], Gc<'a, T>)
    where
        T: Debug,
        Self: Sized;

    trait Family {
        type Member;
    }
    impl<T> Family for Option<T> {
        type Member = T;
    }
    #[derive(Trace)]
    struct Projected<F: Family>(F::Member, Option<<F as Family>::Member>);

    macro_rules! twice {
        ($type:ty) => {
            ($type, $type)
        };
    }
    #[derive(Trace)]
    struct Expanded<'h, T>(twice!(T), twice!(Pointer<'h>));

    assert_traced!(
        |mu| Bounded([probe(mu), probe(mu)], mu.alloc(probe(mu))),
        Projected::<Option<_>>(probe(mu), Some(probe(mu))),
        Expanded((probe(mu), probe(mu)), (probe(mu), probe(mu))),
    );
}

#[test]
fn unsized_types_are_traced() {
    #[derive(Trace)]
    struct Tail<T: ?Sized>(u8, T);
    #[derive(Trace)]
    struct Reference<'h, T: ?Sized>(Gc<'h, T>);
    trait Object {}
    impl Object for Probe {}
    mmgc::rebrand_dyn!(Object);

    assert_traced!(
        |mu| GcRefCell::new(Box::new(Tail(1, [probe(mu), probe(mu)])) as Box<Tail<[_]>>),
        Reference(mmgc::unsize!(probe(mu) => dyn Object)),
    );
}

#[test]
fn the_targets_of_weak_pointers_and_tables_need_not_be_traceable() {
    use mmgc::{Ephemeron, Str, Weak, WeakKeyMap, WeakSet, WeakValueMap};

    #[derive(Trace)]
    struct Tables<'h, T, K> {
        weak: Weak<'h, T>,
        pair: Ephemeron<'h, T, T>,
        set: WeakSet<'h, T>,
        by_key: WeakKeyMap<'h, T, u8>,
        by_value: WeakValueMap<'h, K, T>,
    }

    assert_keeps(|mu| {
        let text = mu.alloc_str("`Str` is not `Trace`");
        let tables = mu.alloc(Tables::<Str, Pointer> {
            weak: Weak::new(mu, text),
            pair: Ephemeron::new(mu, text, text),
            set: WeakSet::new(),
            by_key: WeakKeyMap::new(),
            by_value: WeakValueMap::new(),
        });
        tables.by_value.insert(mu, probe(mu), text);
        mu.root((tables, text))
    });
}

#[test]
fn an_inherent_method_does_not_replace_the_trait_method() {
    #[derive(Trace)]
    struct Sly<'h>(Pointer<'h>);
    #[expect(dead_code, reason = "the derives must not call these")]
    impl Sly<'_> {
        const SHAPE: Shape = Shape::LEAF;
        fn trace(&self, _: &mut mmgc::Tracer<'_>) {}
        fn trace_root(&self, _: &mut mmgc::Tracer<'_>) {}
    }
    #[derive(Trace)]
    struct Outer<'h>(Sly<'h>);
    #[derive(GcRoot)]
    struct State<'h>(Sly<'h>);

    assert_traced!(|mu| Outer(Sly(probe(mu))));
    assert_keeps(|mu| mu.register(State(Sly(probe(mu)))));
}

#[derive(GcRoot)]
struct Machine<'h, T, R> {
    result: Cell<Option<Pointer<'h>>>,
    stack: RefCell<Vec<T>>,
    constants: Vec<Pointer<'h>>,
    #[trace(skip)]
    _host: Rc<RefCell<String>>,
    rest: R,
}

#[derive(GcRoot)]
enum Mode<'h> {
    Idle,
    Running(RefCell<Pointer<'h>>),
}

fn machine<'h>(mu: &Mutator<'h>, mode: Mode<'h>) -> Machine<'h, Pointer<'h>, Mode<'h>> {
    Machine {
        result: Cell::new(Some(probe(mu))),
        stack: RefCell::new(vec![probe(mu)]),
        constants: vec![probe(mu)],
        _host: Rc::default(),
        rest: mode,
    }
}

#[test]
fn registered_roots_are_traced() {
    assert_keeps(|mu| mu.register(machine(mu, Mode::Idle)));
    assert_keeps(|mu| mu.register(machine(mu, Mode::Running(RefCell::new(probe(mu))))));
}

#[test]
fn a_root_is_borrowed_while_any_part_is_mutably_borrowed() {
    heap().mutate(|mu| {
        let machine = machine(mu, Mode::Running(RefCell::new(probe(mu))));
        let Mode::Running(nested) = &machine.rest else { unreachable!() };
        let borrowed_during = |_guard: &dyn Debug| machine.is_borrowed();
        assert!(!borrowed_during(&machine.stack.borrow()));
        assert!(borrowed_during(&machine.stack.borrow_mut()));
        assert!(borrowed_during(&nested.borrow_mut()));
        assert!(!machine.is_borrowed());
    });
}

#[test]
fn a_generic_root_opens_under_each_new_brand() {
    let mut heap = heap();
    let root = heap.mutate(|mu| mu.root(Pair(GcCell::new(None::<Pointer>), probe(mu))));
    heap.collect();
    heap.mutate(|mu| root.get(mu).0.set(mu, Some(probe(mu))));
    heap.collect_young();
    let numbers = heap.mutate(|mu| (root.get(mu).0.get().unwrap().0, root.get(mu).1.0));
    assert_eq!(numbers, (1, 0));
}

#[test]
fn rebranding_changes_every_brand_and_nothing_else() {
    #[derive(Trace)]
    struct Fixed<'h, Skipped: Copy, Declared: 'static, T>(
        #[trace(skip)] Skipped,
        Gc<'h, Declared>,
        T,
    );
    #[derive(Rebrand)]
    struct Alone<'h, T>(PhantomData<Gc<'h, T>>);
    #[derive(Clone, Copy)]
    struct Foreign;

    fn becomes<'h, From: Rebrand<'h, Branded = To>, To>() {}
    fn check<'a, 'h>(_: &'a (), _: &'h ()) {
        becomes::<'h, Pair<Value<'a>, u8>, Pair<Value<'h>, u8>>();
        becomes::<'h, Tree<Pointer<'a>>, Tree<Pointer<'h>>>();
        becomes::<'h, Alone<'a, Value<'a>>, Alone<'h, Value<'h>>>();
        becomes::<'h, Fixed<'a, Foreign, Foreign, Value<'a>>, Fixed<'h, _, _, Value<'h>>>();
        becomes::<'h, fn(Value<'a>) -> &'static str, fn(Value<'h>) -> &'static str>();
    }
    check(&(), &());
}

#[test]
fn no_rebrand_leaves_room_for_another_implementation() {
    #[derive(Trace)]
    #[trace(no_rebrand)]
    struct Local<'h>(Pointer<'h>);
    trait WouldConflict {}
    impl<T: Rebrand<'static>> WouldConflict for T {}
    impl WouldConflict for Local<'_> {}

    fn accept(_: &impl WouldConflict) {}
    heap().mutate(|mu| accept(mu.alloc(Local(probe(mu))).as_ref()));
}

const WORD: usize = size_of::<usize>();
const POINTER: Shape = Pointer::SHAPE;
const SCATTERED: Shape = Shape::LEAF.somewhere(POINTER);

fn pointers_at(words: impl IntoIterator<Item = usize>) -> Shape {
    words.into_iter().fold(Shape::LEAF, |shape, word| shape.field(word * WORD, POINTER))
}

#[test]
fn types_without_pointers_are_leaves() {
    #[derive(Trace)]
    struct Unit;
    #[derive(Trace)]
    enum Never {}
    type Scalars = (Duration, NonZero<u8>, &'static str, fn(u8) -> u8, PhantomData<String>);

    assert_eq!(<(Unit, Option<Never>, Probe, Scalars)>::SHAPE, Shape::LEAF);
    assert_eq!(<[Result<u8, char>; 1 << 30]>::SHAPE, Shape::LEAF);
    assert_eq!(<[Pointer; 0]>::SHAPE, Shape::LEAF);
}

#[test]
fn pointers_at_fixed_places_give_a_plain_shape() {
    #[derive(Trace)]
    #[repr(C)]
    struct Plain<'h>(u8, Pointer<'h>, #[trace(skip)] usize, [Option<Pointer<'h>>; 2]);

    assert_eq!(Plain::SHAPE, pointers_at([1, 3, 4]));
    assert_eq!(<[Plain; 2]>::SHAPE, pointers_at([1, 3, 4, 6, 8, 9]));
    assert_eq!(<[Pointer; 64]>::SHAPE, pointers_at(0..64));
    assert_eq!(<Option<Pointer>>::SHAPE, POINTER);
}

#[test]
fn pointers_that_come_and_go_do_not() {
    assert_eq!(Value::SHAPE, SCATTERED);
    assert_eq!(<Option<Option<Pointer>>>::SHAPE, SCATTERED);
    assert_eq!(<Option<(Pointer, Pointer)>>::SHAPE, SCATTERED);
    assert_eq!(<Result<Pointer, ()>>::SHAPE, SCATTERED);
    assert_eq!(<[Pointer]>::SHAPE, SCATTERED);
}

#[test]
fn owning_spreads_outward_as_far_as_a_guard() {
    #[derive(Trace)]
    #[trace(owning)]
    struct Declared(u8);

    assert!(Declared::SHAPE.is_owning());
    assert!(<Pair<u8, Option<[String; 2]>>>::SHAPE.is_owning());
    assert!(<Tree<u8>>::SHAPE.is_owning());
    assert!(!<Pair<Owned<String>, GcRefCell<Tree<u8>>>>::SHAPE.is_owning());
}

#[test]
fn a_finalized_type_is_allocated_with_its_finalizer() {
    #[derive(Trace)]
    #[trace(finalize)]
    struct Lease<'h, T>(Gc<'h, GcCell<u32>>, T);

    impl<'h, T: Trace + 'h> Finalize<'h> for Lease<'h, T> {
        fn finalize(this: Gc<'h, Self>, mu: &Mutator<'h>) {
            this.0.set(mu, 0);
        }
    }

    assert!(<Lease<'_, u8>>::SHAPE.is_finalized());
    assert!(<(u8, GcRefCell<Option<Lease<'_, u8>>>)>::SHAPE.is_finalized());
    assert!(!<Gc<'_, Lease<'_, u8>>>::SHAPE.is_finalized());

    let mut heap = heap();
    let leased = heap.mutate(|mu| {
        let lease = mu.alloc_finalized(Lease(mu.alloc(GcCell::new(1)), Owned::with_size((), 9)));
        assert_eq!(mu.stats().dependent_bytes, 9);
        mu.root(lease.0)
    });
    heap.collect();
    assert_eq!(heap.run_finalizers(), 1);
    assert_eq!(heap.mutate(|mu| leased.get(mu).get()), 0);
}
