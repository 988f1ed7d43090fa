//! The places where collection has to wait, because pointers may be out of its sight.

use std::cell::RefCell;

use corosensei::{Coroutine, CoroutineResult, Yielder};
use mmgc::{GcRefCell, Heap, Mutator};

use crate::support::*;

/// Keeps lists where no scan can see them, through everything that would otherwise collect.
fn assert_defers(mu: &Mutator<'_>) {
    let lists = Vec::from_iter((0..20).map(|len| list(mu, len)));
    churn(mu, 2 * MIB);
    assert!(!mu.collect() && !mu.collect_young() && mu.should_yield());
    lists.into_iter().enumerate().for_each(|(len, head)| assert_list(head, len));
}

fn stressed() -> Heap {
    heap("stress,verify")
}

#[test]
fn mutate_defers_until_it_returns() {
    let mut heap = stressed();
    heap.mutate(assert_defers);
    assert_eq!((heap.stats().major_collections, heap.stats().object_bytes), (1, 0));
}

#[test]
fn no_collect_nests() {
    run(&mut stressed(), |mu| {
        mu.no_collect(|| {
            mu.no_collect(|| assert_defers(mu));
            assert_defers(mu);
        });
        assert_eq!((mu.stats().major_collections, mu.stats().deferred_collections), (0, 1));
        churn(mu, 1);
        assert_eq!((mu.stats().major_collections, mu.should_yield()), (1, false));
    });
}

#[test]
fn initialisers_and_mutable_borrows_defer() {
    run(&mut stressed(), |mu| {
        mu.alloc_slice_with(1, |_| assert_defers(mu));
        mu.alloc(GcRefCell::new(0)).update(mu, |_| assert_defers(mu));
        let registered = mu.register(RefCell::new(0));
        let guard = registered.get(mu).borrow_mut();
        assert_defers(mu);
        drop(guard);
        assert!(mu.collect());
    });
}

#[test]
fn one_heap_can_be_entered_inside_another() {
    run(&mut stressed(), |outer| {
        let kept = list(outer, 10);
        stressed().mutate(|inner| {
            assert_defers(inner);
            assert!(outer.collect());
        });
        run(&mut stressed(), |inner| {
            let lists = (list(inner, 10), list(outer, 10));
            assert!(inner.collect() && outer.collect());
            assert_list(lists.0, 10);
            assert_list(lists.1, 10);
        });
        assert_list(kept, 10);
    });
}

#[test]
fn a_switch_to_an_unknown_stack_defers() {
    run(&mut stressed(), |mu| {
        let stack = corosensei::stack::DefaultStack::new(MIB).unwrap();
        corosensei::on_stack(stack, || assert_defers(mu));
        assert!(mu.collect());
    });
}

#[test]
fn an_entry_on_an_unknown_stack_defers() {
    let mut fiber = Coroutine::new(|_: &Yielder<(), ()>, ()| {
        let mut heap = stressed();
        run(&mut heap, assert_defers);
        heap.stats().object_bytes
    });
    assert_eq!(fiber.resume(()), CoroutineResult::Return(0));
}

#[test]
fn a_loop_that_yields_stays_small() {
    let mut heap = heap("nursery=256K");
    for _ in 0..50 {
        let steps = heap.mutate(|mu| {
            (0..1000).take_while(|_| !mu.should_yield()).map(|_| churn(mu, 1)).count()
        });
        assert!((200..400).contains(&steps), "it yielded after {steps} KiB");
    }
    assert!(heap.stats().heap_bytes < 10 * MIB);
}
