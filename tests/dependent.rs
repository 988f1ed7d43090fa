//! Memory that objects own outside the heap is charged, paces collection, and is released.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use mmgc::{Config, Gc, GcCell, GcRefCell, Heap, Meter, Mutator, Owned, Trace, Tracer};

const BUFFER: usize = 16 << 20;
const HOLDERS: usize = 10_000;
const WINDOW: usize = 8;

thread_local! {
    static LIVE: Cell<usize> = const { Cell::new(0) };
    static MEASURED: Cell<usize> = const { Cell::new(0) };
}

/// Counts itself in `LIVE`.
#[derive(Trace)]
struct Witness;

impl Witness {
    fn new() -> Self {
        LIVE.set(LIVE.get() + 1);
        Self
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        LIVE.set(LIVE.get() - 1);
    }
}

#[derive(Trace)]
struct Holder {
    fixed: Owned<Vec<u8>>,
    growing: GcRefCell<Vec<u8>>,
    witness: Witness,
}

/// Its pages are never touched, so it costs only address space.
fn buffer(bytes: usize) -> Vec<u8> {
    Vec::with_capacity(bytes)
}

fn holder<'h>(mu: &Mutator<'h>, fixed: usize) -> Gc<'h, Holder> {
    let fixed = Owned::new(buffer(fixed));
    mu.alloc(Holder { fixed, growing: GcRefCell::default(), witness: Witness::new() })
}

fn born_large<'h>(mu: &Mutator<'h>) -> Gc<'h, Holder> {
    holder(mu, BUFFER)
}

fn grown_large<'h>(mu: &Mutator<'h>) -> Gc<'h, Holder> {
    let holder = holder(mu, 0);
    holder.growing.update(mu, |bytes| bytes.reserve_exact(BUFFER));
    holder
}

/// Makes `HOLDERS` holders and keeps the last `window`, under each entry and each setting.
fn assert_bounded(make: for<'h> fn(&Mutator<'h>) -> Gc<'h, Holder>, window: usize) {
    // The heap may grow to a multiple of what is live, and a cycle frees only what died before it.
    let limit = 4 * window + 16;
    for settings in ["", "throughput", "drc"] {
        for is_run in [true, false] {
            let mut heap = Heap::with_config(Config::new().with_settings(settings).unwrap());
            let kept = heap.mutate(|mu| mu.root(mu.alloc_cells(window, None::<Gc<'_, Holder>>)));
            let (made, peak) = (Cell::new(0), Cell::new(0));
            let step = |mu: &Mutator<'_>| {
                let (holder, index) = (make(mu), made.replace(made.get() + 1));
                if window > 0 {
                    kept.get(mu)[index % window].set(mu, Some(holder));
                }
                let live = LIVE.get();
                assert!(live <= limit, "{live} of {index} live: {settings:?}, run: {is_run}");
                if live > peak.get() {
                    peak.set(live);
                    assert_eq!(mu.stats().dependent_bytes / BUFFER, live);
                }
            };
            while made.get() < HOLDERS {
                if is_run {
                    // SAFETY: every pointer is in a local variable or a root.
                    unsafe { heap.run(|mu| (0..HOLDERS).for_each(|_| step(mu))) };
                } else {
                    heap.mutate(|mu| {
                        while made.get() < HOLDERS && !mu.should_yield() {
                            step(mu);
                        }
                    });
                }
            }
            println!("{settings:?}, run: {is_run}: at most {} live", peak.get());
            drop(kept);
            heap.collect();
            assert_eq!((LIVE.get(), heap.stats().dependent_bytes), (0, 0));
        }
    }
}

#[test]
fn holders_that_die_young_are_bounded() {
    assert_bounded(born_large, 0);
}

#[test]
fn holders_that_die_old_are_bounded() {
    assert_bounded(born_large, WINDOW);
}

#[test]
fn holders_that_grow_and_die_young_are_bounded() {
    assert_bounded(grown_large, 0);
}

#[test]
fn holders_that_grow_and_die_old_are_bounded() {
    assert_bounded(grown_large, WINDOW);
}

/// What `allocate` is charged, all of which must be released when its objects die.
#[track_caller]
fn charge(allocate: impl for<'h> FnOnce(&'h Mutator<'h>)) -> usize {
    let mut heap = Heap::new();
    let bytes = heap.mutate(|mu| {
        allocate(mu);
        mu.stats().dependent_bytes
    });
    heap.collect();
    assert_eq!(heap.stats().dependent_bytes, 0);
    bytes
}

#[track_caller]
fn charge_in_cell(value: impl Trace + 'static) -> usize {
    charge(|mu| _ = mu.alloc(GcRefCell::new(value)))
}

/// The charge for `owned`, other than for the value's own size.
#[track_caller]
fn extra_charge<T>(owned: Owned<T>) -> usize {
    charge(|mu| _ = mu.alloc(owned)) - size_of::<T>()
}

fn text() -> String {
    String::with_capacity(100)
}

#[test]
fn containers_are_charged_for_their_room_and_their_elements() {
    #[derive(Trace)]
    #[trace(owning)]
    enum Record {
        Fields { name: String, rest: (Option<String>, [String; 2], Result<String, u8>) },
    }

    let entry = size_of::<String>();
    assert_eq!(charge_in_cell(7), 0);
    assert_eq!(charge_in_cell(Vec::<u64>::with_capacity(10)), 80);
    assert_eq!(charge_in_cell(vec![text(), text()]), 2 * (entry + 100));
    assert_eq!(charge_in_cell(VecDeque::from([text()])), entry + 100);
    assert_eq!(charge_in_cell(Box::new(text())), entry + 100);
    assert_eq!(charge_in_cell(BTreeMap::from([(text(), text())])), 2 * (entry + 100));
    let map = HashMap::from([(text(), text())]);
    let room = map.capacity() * 2 * entry;
    assert_eq!(charge_in_cell(map), room + 200);
    let rest = (Some(text()), [text(), text()], Ok(text()));
    assert_eq!(charge_in_cell(Record::Fields { name: text(), rest }), 500);
}

#[test]
fn owned_values_are_charged_as_documented() {
    assert_eq!(extra_charge(Owned::new(text())), 100);
    assert_eq!(extra_charge(Owned::new(PathBuf::from(text()))), 100);
    assert_eq!(extra_charge(Owned::new(RefCell::new(vec![0.0_f32; 25]))), 100);
    assert_eq!(extra_charge(Owned::new(Box::<[u16]>::from([0; 50]))), 100);
    assert_eq!(extra_charge(Owned::new((text(), text()))), 0);
    assert_eq!(extra_charge(Owned::measured((text(), GcRefCell::new(text())))), 200);
    assert_eq!(extra_charge(Owned::with_size(1_u8, 100)), 100);
    assert_eq!(charge(|mu| _ = mu.alloc(Owned::<[u8]>::from(Box::from([0; 100])))), 100);
    assert_eq!(charge(|mu| mu.alloc(Owned::with_size((), 5)).set_size(mu, 100)), 100);
    assert_eq!(charge(|mu| mu.alloc(Owned::with_size((), 100)).set_size(mu, 5)), 5);
}

#[test]
fn slices_headers_and_roots_are_charged() {
    let cell = || GcRefCell::new(text());
    assert_eq!(charge(|mu| _ = mu.alloc_with_header(cell(), 3, |_| cell())), 400);
    assert_eq!(charge(|mu| _ = mu.root(cell())), 100);
    assert_eq!(charge(|mu| assert_eq!(mu.root(vec![7_u8; 100]).get(mu)[99], 7)), 100);
    assert_eq!(charge(|mu| _ = mu.root((text(), cell(), GcCell::new(0)))), 200);
}

#[test]
fn nested_wrappers_are_charged_once() {
    let bytes = charge(|mu| {
        let outer = mu.alloc(GcRefCell::new((GcRefCell::new(text()), None)));
        outer.borrow().0.replace(mu, String::with_capacity(300));
        outer.borrow_mut(mu).1 = Some(Owned::with_size((), 50));
        outer.update(mu, |_| ());
    });
    assert_eq!(bytes, 350);
}

#[test]
fn a_cell_that_is_emptied_is_charged_nothing() {
    let bytes = charge(|mu| {
        let list = mu.alloc(GcRefCell::new(Vec::from_iter((0..1000).map(|_| text()))));
        list.replace(mu, Vec::new());
    });
    assert_eq!(bytes, 0);
}

/// Claims to own this many bytes, and counts in `MEASURED` how often it is asked.
struct Claim(Option<usize>);

// SAFETY: it holds no pointers.
unsafe impl Trace for Claim {
    fn trace(&self, _: &mut Tracer<'_>) {}

    fn measure(&self, meter: &mut Meter<'_>) {
        MEASURED.set(MEASURED.get() + 1);
        meter.add(self.0.expect("no size"));
    }
}

impl Drop for Claim {
    fn drop(&mut self) {}
}

#[test]
fn measuring_a_growing_list_is_linear_and_keeps_up() {
    const PUSHES: usize = 1_000_000;
    charge(|mu| {
        let cell = mu.alloc(GcRefCell::new((Vec::new(), buffer(0))));
        (0..PUSHES).for_each(|_| cell.borrow_mut(mu).0.push(Claim(Some(1000))));
        assert!(MEASURED.get() <= 10 * PUSHES);
        assert!(mu.stats().dependent_bytes >= PUSHES * 1000 / 8 * 7);

        cell.borrow_mut(mu).1 = buffer(2 << 30);
        assert!(mu.stats().dependent_bytes >= 2 << 30);
    });
}

#[test]
fn a_wrong_or_panicking_measure_is_harmless() {
    charge(|mu| {
        let absurd = || GcRefCell::new([Claim(Some(usize::MAX)), Claim(Some(usize::MAX))]);
        mu.alloc((absurd(), absurd()));
        let fails = |body: &dyn Fn()| assert!(catch_unwind(AssertUnwindSafe(body)).is_err());
        fails(&|| _ = mu.alloc(GcRefCell::new(Claim(None))));
        fails(&|| _ = mu.alloc_slice_with(2, |n| GcRefCell::new(Claim((n == 0).then_some(1)))));
        let cell = mu.alloc(GcRefCell::new(Claim(Some(1))));
        fails(&|| cell.borrow_mut(mu).0 = None);
        cell.borrow_mut(mu).0 = Some(2);
    });
}
