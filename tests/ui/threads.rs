//! Pointers, heaps and roots stay on their thread, and out of statics.

use std::sync::Mutex;

use mmgc::{Gc, Heap, Registered, Root};

// These stand for `Send` and `Sync`, whose own errors would list the crate's private fields.
trait MovesToThread {}
#[diagnostic::do_not_recommend]
impl<T: Send> MovesToThread for T {}

trait FitsInStatic {}
#[diagnostic::do_not_recommend]
impl<T: Sync> FitsInStatic for T {}

fn send<T: MovesToThread>() {}
fn share<T: FitsInStatic>() {}

fn main() {
    send::<u8>();
    send::<Gc<u8>>();
    send::<Heap>();
    send::<Root<u8>>();
    send::<Registered<u8>>();

    share::<Mutex<u8>>();
    share::<Gc<u8>>();
    share::<Mutex<Gc<u8>>>();
}
