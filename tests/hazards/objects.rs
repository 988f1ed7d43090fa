//! Objects of unusual size, alignment, type or depth.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt::{Debug, Display};

use mmgc::{Gc, Heap, Trace, unsize};

use crate::support::*;

#[test]
fn zero_sized_objects_are_distinct_and_drop_once() {
    thread_local!(static DROPS: Cell<usize> = const { Cell::new(0) });
    #[derive(Trace)]
    struct Nothing;
    impl Drop for Nothing {
        fn drop(&mut self) {
            DROPS.set(DROPS.get() + 1);
        }
    }
    let mut heap = heap("verify");
    let kept = heap.mutate(|mu| {
        let objects: HashSet<_> = (0..3000).map(|_| Gc::erase(mu.alloc(Nothing))).collect();
        assert_eq!(objects.len(), 3000);
        mu.root(mu.alloc_slice_with(500, |_| Nothing))
    });
    heap.collect();
    assert_eq!(DROPS.get(), 3000);
    heap.mutate(|mu| assert_eq!(kept.get(mu).len(), 500));
    drop(heap);
    assert_eq!(DROPS.get(), 3500);
}

#[test]
fn empty_slices_survive_with_their_headers() {
    run(&mut heap("stress,verify"), |mu| {
        let (text, cells) = (mu.alloc_str(""), mu.alloc_cells(0, list(mu, 1)));
        let headed = mu.alloc_with_header(list(mu, 3), 0, |_| 0_u8);
        mmgc::GcCell::fill(mu, &cells, None);
        assert!(mu.collect());
        assert!(text.is_empty() && cells.is_empty() && headed.is_empty());
        assert_list(*headed.header(), 3);
    });
}

#[test]
fn every_alignment_is_kept() {
    macro_rules! check {
        ($($align:literal)*) => {$({
            #[derive(Clone, Copy, Trace)]
            #[repr(align($align))]
            struct Aligned<T>(T);
            run(&mut heap("verify"), |mu| {
                let make = |len: usize| {
                    (mu.alloc(Aligned(())), mu.alloc(Aligned(len as u8)), mu.alloc_slice_fill(len, Aligned(7_u8)))
                };
                let objects = mu.alloc_slice_with(24, make);
                assert!(mu.collect());
                for (len, (empty, byte, slice)) in objects.iter().enumerate() {
                    let addresses = [Gc::as_ptr(*empty).addr(), Gc::as_ptr(*byte).addr(), slice.as_ptr().addr()];
                    assert_eq!(addresses.map(|address| address.next_multiple_of($align)), addresses);
                    assert_eq!((usize::from(byte.0), slice.len()), (len, len));
                    assert!(slice.iter().all(|element| element.0 == 7));
                }
            });
        })*};
    }
    check!(1 2 4 8 16 32 64 128 256 512 1024 2048 4096);
}

#[test]
fn identity_ignores_the_vtable() {
    Heap::new().mutate(|mu| {
        let object = mu.alloc(7);
        let shown = unsize!(object => dyn Display);
        assert!(Gc::ptr_eq(shown, unsize!(object => dyn Debug)) && Gc::ptr_eq(shown, object));
        assert!(!Gc::ptr_eq(shown, unsize!(mu.alloc(7) => dyn Display)));
    });
}

#[test]
fn a_long_list_needs_no_deep_stack() {
    const LEN: usize = if cfg!(debug_assertions) { 300_000 } else { 10_000_000 };
    let test = || {
        let mut heap = Heap::new();
        let root = run(&mut heap, |mu| mu.root(list(mu, LEN)));
        heap.collect();
        heap.mutate(|mu| assert_list(*root.get(mu), LEN));
        drop(root);
        heap.collect();
        assert_eq!(heap.stats().object_bytes, 0);
    };
    on_small_stack(test);
}

#[test]
#[cfg_attr(debug_assertions, ignore = "slow without optimisation")]
fn an_object_can_take_gigabytes() {
    /// Sparse, so that little of the object becomes resident.
    #[derive(Trace)]
    #[repr(align(4096))]
    struct Sparse<'h>(mmgc::GcCell<Next<'h>>, [Gap; 15]);
    #[derive(Clone, Copy, Trace)]
    #[repr(align(4096))]
    struct Gap(
        #[trace(skip)]
        #[expect(dead_code, reason = "it only takes room")]
        std::mem::MaybeUninit<u8>,
    );

    let len = (5 << 30) / size_of::<Sparse>();
    let mut heap = heap("verify,reserve=8G");
    let root = heap.mutate(|mu| {
        let gap = Gap(std::mem::MaybeUninit::uninit());
        mu.root(mu.alloc_slice_with(len, |_| Sparse(None.into(), [gap; 15])))
    });
    heap.collect();
    heap.mutate(|mu| root.get(mu)[len - 1].0.set(mu, list(mu, 10)));
    heap.collect_young();
    heap.collect();
    heap.mutate(|mu| assert_list(root.get(mu)[len - 1].0.get(), 10));
    drop(root);
    heap.collect();
    assert_eq!(heap.stats().heap_bytes, 0);
}
