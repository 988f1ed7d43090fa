//! Finalizers that do awkward things, and queues that are drained late or never.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Mutex;

use mmgc::{Gc, GcCell, PhaseEvent};

use crate::support::*;

fn harmless() -> Mortals {
    Mortals::new(|_, _| ())
}

fn make_garbage(heap: &mut Subject, mortals: &Mortals, count: usize) {
    heap.enter(|mu| (0..count).for_each(|_| _ = mortals.make(mu)));
}

fn finalize_inside(heap: &mut Subject) {
    heap.enter(|mu| mu.run_finalizers());
}

#[test]
fn a_finalizer_allocates_and_keeps_pointers_in_a_plain_vector() {
    from_both_entries(&[MODES, &["stress,verify", "stress,verify,drc"]].concat(), |mut heap| {
        let mortals = Mortals::new(|this, mu| {
            let lists = Vec::from_iter((0..10).map(|len| list(mu, len)));
            churn(mu, 16 << 10);
            assert!(!mu.collect());
            lists.into_iter().enumerate().for_each(|(len, head)| assert_list(head, len));
            this.assert_intact();
        });
        make_garbage(&mut heap, &mortals, 5);
        heap.collect();
        finalize_inside(&mut heap);
        heap.collect();
        assert_eq!(mortals.counts(), (5, 5));
    });
}

#[test]
fn a_resurrected_object_is_finalized_once() {
    from_both_entries(MODES, |mut heap| {
        let shelf = Rc::new(heap.enter(|mu| mu.root(GcCell::new(None::<Gc<Mortal>>))));
        let mortals = Mortals::new({
            let shelf = shelf.clone();
            move |this, mu| shelf.get(mu).set(mu, Some(this))
        });
        make_garbage(&mut heap, &mortals, 1);
        for _ in 0..3 {
            heap.collect();
            finalize_inside(&mut heap);
            assert_eq!(mortals.counts(), (1, 0));
        }
        heap.enter(|mu| shelf.get(mu).replace(mu, None).unwrap().assert_intact());
        heap.collect();
        assert_eq!((heap.run_finalizers(), mortals.counts()), (0, (1, 1)));
    });
}

#[test]
fn finalizers_in_a_cycle_read_their_dead_neighbours() {
    from_both_entries(MODES, |mut heap| {
        let mortals = Mortals::new(|this, _| this.neighbour.get().unwrap().assert_intact());
        heap.enter(|mu| {
            let (first, second) = (mortals.make(mu), mortals.make(mu));
            first.neighbour.set(mu, Some(second));
            second.neighbour.set(mu, Some(first));
        });
        for finalized in 0..2 {
            heap.collect();
            assert_eq!(mortals.counts(), (finalized, 0));
            assert!(heap.enter(|mu| mu.run_finalizer()));
        }
        heap.collect();
        assert_eq!(mortals.counts(), (2, 2));
    });
}

#[test]
fn a_finalizer_takes_a_lock_that_the_allocating_code_holds() {
    from_both_entries(MODES, |mut heap| {
        let lock = Rc::new(Mutex::new(()));
        let mortals = Mortals::new({
            let lock = lock.clone();
            move |_, _| assert!(lock.try_lock().is_ok())
        });
        let guard = lock.lock().unwrap();
        make_garbage(&mut heap, &mortals, 20);
        heap.enter(|mu| churn(mu, 2 * MIB));
        heap.collect();
        heap.enter(|mu| churn(mu, MIB));
        assert_eq!(mortals.counts(), (0, 0));
        drop(guard);
        assert_eq!(heap.run_finalizers(), 20);
    });
}

/// Starts a cycle with two mortals queued, two old and unreachable, and two that are rooted.
fn mortals_in_a_cycle(heap: &mut Subject) -> (Mortals, impl Sized + use<>) {
    let mortals = harmless();
    make_garbage(heap, &mortals, 2);
    let [kept, doomed] =
        [(); 2].map(|()| heap.enter(|mu| mu.root([mortals.make(mu), mortals.make(mu)])));
    heap.collect();
    drop(doomed);
    heap.start_cycle();
    (mortals, kept)
}

#[test]
fn teardown_finalizes_everything_once_at_any_step_of_a_cycle() {
    after_each_step(
        &[SLICED, SLICED_COUNTING],
        mortals_in_a_cycle,
        |mut heap, (mortals, _kept)| {
            make_garbage(&mut heap, &mortals, 1);
            drop(heap);
            assert_eq!(mortals.counts(), (7, 7));
        },
    );
}

#[test]
fn the_queue_is_drained_at_any_step_of_a_cycle() {
    after_each_step(
        &[SLICED, SLICED_COUNTING],
        mortals_in_a_cycle,
        |mut heap, (mortals, _kept)| {
            finalize_inside(&mut heap);
            finish_steps(&mut heap);
            heap.collect();
            finalize_inside(&mut heap);
            heap.collect();
            assert_eq!(mortals.counts(), (4, 4));
        },
    );
}

#[test]
fn teardown_ends_though_a_finalizer_always_asks_for_another_turn() {
    from_both_entries(MODES, |mut heap| {
        let mortals = Mortals::new(|this, mu| mu.finalize_later(this));
        make_garbage(&mut heap, &mortals, 1);
        drop(heap);
        assert!(matches!(mortals.counts(), (2.., 1)));
    });
}

#[test]
fn a_finalizer_panics_and_each_object_is_still_finalized_and_dropped_once() {
    from_both_entries(MODES, |mut heap| {
        let mortals = Mortals::new(|_, _| panic!("in a finalizer"));
        make_garbage(&mut heap, &mortals, 4);
        heap.collect();
        assert_panics("in a finalizer", || finalize_inside(&mut heap));
        assert!(run(&mut heap, |mu| mu.collect()), "collection stayed deferred");
        heap.collect();
        assert_eq!((mortals.counts(), heap.stats().queued_objects), ((1, 1), 3));
        assert_panics("in a finalizer", || drop(heap));
        assert_eq!(mortals.counts(), (4, 4));
    });
}

#[test]
fn callbacks_hear_when_objects_are_queued_and_only_then() {
    from_both_entries(MODES, |mut heap| {
        let (mortals, signals) = (harmless(), Rc::new(Cell::new(0)));
        let heard = signals.clone();
        heap.on_phase(move |event| heard.update(|n| n + u32::from(event == PhaseEvent::Queued)));
        let old = heap.enter(|mu| mu.root(mortals.make(mu)));
        heap.collect();
        assert_eq!(signals.take(), 0);

        make_garbage(&mut heap, &mortals, 1);
        heap.reap();
        assert_eq!((signals.take(), heap.stats().queued_objects), (1, 1));
        heap.collect();
        assert_eq!(signals.take(), 0, "nothing new was queued");

        drop(old);
        heap.start_cycle();
        finish_steps(&mut heap);
        heap.reap();
        assert_eq!((signals.take(), heap.stats().queued_objects), (1, 2));
    });
}

#[test]
fn an_embedder_pulls_a_dead_object_once() {
    from_both_entries(MODES, |mut heap| {
        heap.enter(|mu| mu.report_when_dead(Gc::erase(list(mu, 5).unwrap())));
        heap.collect();
        heap.collect();
        heap.enter(|mu| assert_list(mu.next_dead().unwrap().downcast(mu), 5));
        heap.collect();
        assert!(heap.enter(|mu| mu.next_dead().is_none()));
        assert_eq!(heap.stats().object_bytes, 0);
    });
}

/// What a process says if it leaves a long queue through many cycles, calling `between` each time.
fn warnings(between: impl Fn(&mut Subject)) -> Option<Vec<String>> {
    let errors = errors_of_own_process(|| {
        from_both_entries(&[""], |mut heap| {
            make_garbage(&mut heap, &harmless(), 2000);
            for _ in 0..20 {
                heap.collect();
                between(&mut heap);
            }
        });
    })?;
    Some(errors.lines().filter(|line| line.starts_with("mmgc:")).map(String::from).collect())
}

#[test]
fn each_heap_warns_once_of_a_queue_that_nobody_drains() {
    if let Some(warnings) = warnings(|_| ()) {
        assert_eq!(warnings.len(), 2, "{warnings:?}");
        assert!(
            warnings.iter().all(|line| line.contains("2000") && line.contains("run_finalizers"))
        );
    }
}

#[test]
fn a_queue_that_is_drained_slowly_draws_no_warning() {
    if let Some(warnings) = warnings(|heap| assert!(heap.enter(|mu| mu.run_finalizer()))) {
        assert!(warnings.is_empty(), "{warnings:?}");
    }
}
