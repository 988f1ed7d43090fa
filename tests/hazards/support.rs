//! What the tests share: counted objects, ways to drive a heap, and child processes.

use std::cell::Cell;
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::rc::Rc;

use mmgc::{Gc, GcCell, Heap, Mutator, Owned, Trace, ValueStack};

pub const MIB: usize = 1 << 20;

/// Settings under which every trace overruns, and every slice is as small as it can be.
pub const SLICED: &str = "nursery=4K,pause=0ns,quantum=1,verify";

pub fn heap(settings: &str) -> Heap {
    Heap::with_config(settings.parse().unwrap())
}

/// Enters conservatively. It is not marked `unsafe` because every test here keeps the rule, or
/// breaks it on purpose and says why that is harmless.
pub fn run<R>(heap: &mut Heap, body: impl for<'h> FnOnce(&'h Mutator<'h>) -> R) -> R {
    // SAFETY: as above.
    unsafe { heap.run(body) }
}

/// Calls a closure when it is dropped.
pub struct OnDrop(Box<dyn FnMut()>);

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0();
    }
}

pub fn on_drop(action: impl FnMut() + 'static) -> Owned<OnDrop> {
    Owned::new(OnDrop(Box::new(action)))
}

/// An object of four words whose drop is counted.
#[derive(Trace)]
pub struct Probe {
    witness: Owned<OnDrop>,
    pub words: [u64; 3],
}

impl Probe {
    pub const WORDS: [u64; 3] = [1, 2, 3];
}

/// Counts the drops of the probes that it makes.
#[derive(Clone, Default)]
pub struct Drops(Rc<Cell<usize>>);

impl Drops {
    pub fn probe(&self) -> Probe {
        let count = self.0.clone();
        Probe { witness: on_drop(move || count.set(count.get() + 1)), words: Probe::WORDS }
    }

    pub fn count(&self) -> usize {
        self.0.get()
    }
}

pub type Next<'h> = Option<Gc<'h, Node<'h>>>;

#[derive(Trace)]
pub struct Node<'h> {
    pub key: usize,
    pub next: GcCell<Next<'h>>,
}

pub fn cons<'h>(mu: &Mutator<'h>, key: usize, next: Next<'h>) -> Next<'h> {
    Some(mu.alloc(Node { key, next: GcCell::new(next) }))
}

pub fn list<'h>(mu: &Mutator<'h>, len: usize) -> Next<'h> {
    (0..len).rev().fold(None, |next, key| cons(mu, key, next))
}

/// Checks that `head` is as [`list`] made it.
#[track_caller]
pub fn assert_list(head: Next<'_>, len: usize) {
    let keys = std::iter::successors(head, |node| node.next.get()).map(|node| node.key);
    assert!(keys.eq(0..len), "the list has changed");
}

/// Allocates about `bytes` of garbage.
pub fn churn(mu: &Mutator<'_>, bytes: usize) {
    (0..bytes.div_ceil(1024)).for_each(|_| _ = black_box(mu.alloc([0_u8; 1024])));
}

/// Allocates a large object without touching its memory.
pub fn ballast<'h>(mu: &Mutator<'h>, bytes: usize) -> ValueStack<'h, u8> {
    ValueStack::new(mu, bytes)
}

/// Takes the snapshot of a major cycle, and marks nothing yet.
pub fn start_mark(heap: &mut Heap) {
    heap.collect();
    let goal = heap.stats().goal_bytes;
    // Under `run`, so that no paced collection follows and does a slice.
    let _ballast = run(heap, |mu| {
        let ballast = mu.no_collect(|| mu.register(ballast(mu, goal)));
        mu.collect_young();
        ballast
    });
}

/// Repeats `work` and allocates until the running major cycle has ended.
pub fn finish_cycle(heap: &mut Heap, mut work: impl for<'h> FnMut(&'h Mutator<'h>)) {
    let cycles = heap.stats().major_collections;
    let ended = (0..1_000_000).any(|_| {
        heap.mutate(|mu| {
            work(mu);
            churn(mu, 16 << 10);
        });
        heap.stats().major_collections > cycles
    });
    assert!(ended, "the cycle never ended");
}

/// The message that `body` panics with.
#[track_caller]
pub fn panic_message<R>(body: impl FnOnce() -> R) -> String {
    let payload = catch_unwind(AssertUnwindSafe(body)).err().expect("it should have panicked");
    let text = payload.downcast_ref::<&str>().map(|&text| text.to_owned());
    text.or_else(|| payload.downcast_ref().cloned()).expect("the panic has a message")
}

#[track_caller]
pub fn assert_panics<R>(expected: &str, body: impl FnOnce() -> R) {
    let message = panic_message(body);
    assert!(message.contains(expected), "`{message}` does not say `{expected}`");
}

/// Runs the calling test again in a process of its own, where it runs `body`.
pub fn in_own_process(body: impl FnOnce()) {
    const MARKER: &str = "MMGC_TEST_IN_OWN_PROCESS";
    if std::env::var_os(MARKER).is_some() {
        return body();
    }
    let output = Command::new(std::env::current_exe().unwrap())
        .args([std::thread::current().name().unwrap(), "--exact", "--include-ignored"])
        .env(MARKER, "1")
        .output()
        .unwrap();
    let [out, errors] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains(" 1 passed"), "{}{out}{errors}", output.status);
}
