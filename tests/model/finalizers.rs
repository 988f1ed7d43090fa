//! What finalizers do: check everything that their object leads to, and resurrect it.

use std::cell::RefCell;

use mmgc::{AnyGc, Mutator, Root};

use crate::compare::address;
use crate::graph::{Graph, Id, Watch};
use crate::table::Link;

/// The objects that have been finalized, in order.
pub type Finalized = Vec<(Id, Root<Link<'static>>)>;

thread_local! {
    static LOAN: RefCell<Option<(Graph, Finalized)>> = const { RefCell::new(None) };
}

/// Lends the graph to the finalizers that `body` runs.
pub fn lend(graph: &mut Graph, body: impl FnOnce()) -> Finalized {
    /// Ends the loan even if a check fails.
    struct Loan<'l>(&'l mut Graph, &'l mut Finalized);

    impl Drop for Loan<'_> {
        fn drop(&mut self) {
            (*self.0, *self.1) = LOAN.take().expect("loans do not nest");
        }
    }

    let mut finalized = Vec::new();
    LOAN.set(Some((std::mem::take(graph), Vec::new())));
    let loan = Loan(graph, &mut finalized);
    body();
    drop(loan);
    finalized
}

pub fn finalize<'h>(mu: &Mutator<'h>, object: AnyGc<'h>) {
    LOAN.with_borrow_mut(|loan| {
        let Some((graph, finalized)) = loan else {
            // A failed test drops its heap too.
            return assert!(std::thread::panicking(), "a finalizer ran unasked");
        };
        let id = graph.end_watch(address(Some(object)), Watch::Finalize);
        finalized.push((id, mu.root(Some(object))));
        graph.compare(mu, Vec::from_iter(graph.open(mu, (Some(id), Some(object)))));
    });
}
