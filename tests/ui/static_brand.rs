//! A value with the placeholder brand cannot be given a real one.

use mmgc::{AnyGc, Gc, GcCell, Mutator, Trace};

#[derive(Trace)]
struct Node<'h>(GcCell<Option<Gc<'h, Node<'h>>>>);

#[derive(Trace)]
struct Wrapper<T>(T);

fn erased<'h>(node: Gc<'h, Node<'static>>) {
    Gc::erase(node);
}

fn downcast<'h>(mu: &Mutator<'h>, any: AnyGc<'h>) {
    any.downcast::<Node<'static>>(mu);
}

fn rooted<'h>(mu: &Mutator<'h>, node: Gc<'h, Node<'static>>) {
    mu.root(node);
}

fn rooted_inside_a_parameter<'h>(mu: &Mutator<'h>, node: Wrapper<Option<Node<'static>>>) {
    mu.root(node);
}

fn registered<'h>(mu: &Mutator<'h>, node: Node<'static>) {
    mu.register(node);
}

fn main() {}
