//! Boehm's disappearing links and unordered finalizers, at their cheapest.
//!
//! A link is a word of one atomic table, with no object of its own. Targets are atomic too.
//! Finalizers run on demand, all in one call, which is the only way that the library offers.

use super::boehm::{Boehm, enter, statistics};
use super::raw::Allocator;
use crate::backends::Finish;
use crate::job::table_filler;
use crate::workloads::lifetimes::{MESSAGE_WORDS, MESSAGES_KEPT, Script, Subject};
use crate::{Outcome, Probe, Workload};
use std::alloc::Layout;
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::hint::black_box;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

type Object = Option<NonNull<u64>>;
type Finalizer = unsafe extern "C" fn(NonNull<u64>, *mut c_void);

#[link(name = "gc")]
unsafe extern "C" {
    fn GC_general_register_disappearing_link(link: *mut Object, object: Object) -> c_int;
    fn GC_register_finalizer_no_order(
        object: Object,
        finalizer: Finalizer,
        data: *mut c_void,
        old_finalizer: *mut c_void,
        old_data: *mut c_void,
    );
    fn GC_set_finalize_on_demand(on: c_int);
    fn GC_invoke_finalizers() -> c_int;
}

/// Points at a `&dyn Fn()` that ticks the probe. A finalizer's own data could outlive its run.
static TICK: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

pub(in crate::backends) fn run(
    script: &mut Script,
    probe: impl Probe,
    finish: impl Finish,
) -> Outcome {
    enter(false);
    // SAFETY: the collector has started on this thread.
    unsafe { GC_set_finalize_on_demand(1) };
    let is_weak = script.layout.workload == Workload::Weak;
    let tables = Tables {
        messages: table(MESSAGES_KEPT, true, probe),
        targets: table(script.layout.slots, true, probe),
        links: is_weak.then(|| table(script.layout.watchers, false, probe)),
        finalized: Cell::new(0),
        tick: &|| probe.tick(),
    };
    // Its address escapes, so that the start of each table stays on the stack.
    let checksum = script.resume(black_box(&tables), probe, || false).expect("it never yields");
    finish(checksum, &statistics())
}

struct Tables<'t> {
    messages: &'t [Cell<Object>],
    targets: &'t [Cell<Object>],
    /// None if the targets have finalizers instead.
    links: Option<&'t [Cell<Object>]>,
    finalized: Cell<usize>,
    tick: &'t dyn Fn(),
}

fn table<'t>(len: usize, is_scanned: bool, probe: impl Probe) -> &'t [Cell<Object>] {
    let mut element = table_filler(len, probe, || Cell::new(None));
    let layout = Layout::array::<Object>(len).expect("the table fits in memory");
    let start = Boehm::<false>.allocate(layout, is_scanned).cast::<Cell<Object>>();
    // SAFETY: the block is new and has room, and the stack keeps it while the slice is in use.
    unsafe {
        (0..len).for_each(|index| start.add(index).write(element(index)));
        std::slice::from_raw_parts(start.as_ptr(), len)
    }
}

#[inline(always)]
fn atomic<const WORDS: usize>(words: [u64; WORDS]) -> Object {
    let block = Boehm::<false>.allocate(Layout::for_value(&words), false);
    // SAFETY: the block is new, and fits the words.
    unsafe { block.cast().write(words) };
    Some(block.cast())
}

unsafe extern "C" fn finalize(object: NonNull<u64>, _: *mut c_void) {
    // SAFETY: the object is a target, and finalizers run only while `read` has `TICK` set.
    unsafe {
        black_box(object.read());
        TICK.load(Relaxed).cast::<&dyn Fn()>().read()();
    }
}

impl Subject for Tables<'_> {
    #[inline]
    fn make(&self, id: usize) {
        let (target, null) = (atomic([id as u64]), ptr::null_mut());
        self.targets[id].set(target);
        if let Some(links) = self.links {
            links[id].set(target);
            // SAFETY: the link is an aligned word of the heap, and the target starts a block.
            let status =
                unsafe { GC_general_register_disappearing_link(links[id].as_ptr(), target) };
            assert_eq!(status, 0, "Boehm refused a link");
        } else {
            // SAFETY: the target starts a block, and the old finalizer need not be returned.
            unsafe { GC_register_finalizer_no_order(target, finalize, null, null, null) };
        }
    }

    #[inline]
    fn release(&self, slot: usize) {
        self.targets[slot].set(None);
    }

    #[inline]
    fn churn(&self, slot: usize) {
        self.messages[slot].set(atomic([0; MESSAGE_WORDS]));
    }

    #[inline]
    fn read(&self, watcher: usize) -> Option<u64> {
        if let Some(links) = self.links {
            // SAFETY: a link that has not been cleared points at a target.
            return links[watcher].get().map(|target| unsafe { target.read() });
        }
        if watcher == 0 {
            TICK.store((&raw const self.tick).cast_mut().cast(), Relaxed);
            // SAFETY: the collector has started on this thread, and `TICK` outlives the call.
            self.finalized.set(unsafe { GC_invoke_finalizers() } as usize);
        }
        (watcher >= self.finalized.get()).then_some(0)
    }
}
