//! Closes files promptly by counting: an old object that owns one is dropped at the next reap.

use std::fs::{self, File};
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

use mmgc::{Config, GcVec, Heap, Owned, Trace};

const FILES: usize = 100;
/// How many of them the program goes on using.
const KEPT: usize = 10;

/// An object of the VM. It needs no finalizer, since dropping a `File` closes it.
#[derive(Trace)]
struct Stream {
    file: Owned<File>,
    /// Shared by all the streams, so that its count says how many are open.
    _token: Owned<Rc<()>>,
}

/// Makes a file and removes its name, so that it lasts only until it is closed.
fn temporary_file() -> io::Result<File> {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let number = NEXT.fetch_add(1, Ordering::Relaxed);
    let path = std::env::temp_dir().join(format!("mmgc-{}-{number}", std::process::id()));
    let file = File::create_new(&path)?;
    fs::remove_file(path)?;
    Ok(file)
}

/// How many files are open at each stage.
#[derive(Debug, PartialEq)]
struct Open {
    in_use: usize,
    after_reap: usize,
    after_major_collection: usize,
}

fn use_files(counting: bool) -> io::Result<Open> {
    let mut heap = Heap::with_config(Config::default().counting(counting));
    let token = Rc::new(());
    let open = || Rc::strong_count(&token) - 1;

    let streams = heap.mutate(|mu| {
        let streams = mu.alloc(GcVec::new());
        for _ in 0..FILES {
            let (file, _token) = (Owned::new(temporary_file()?), Owned::new(token.clone()));
            streams.push(mu, mu.alloc(Stream { file, _token }));
        }
        io::Result::Ok(mu.root(streams))
    })?;
    // Surviving this makes the streams old, and so beyond the reach of a young collection.
    heap.collect_young();
    let in_use = open();

    heap.mutate(|mu| streams.get(mu).truncate(mu, KEPT));
    heap.reap();
    let after_reap = open();
    assert_eq!(heap.stats().major_collections, 0);

    heap.mutate(|mu| {
        streams.get(mu).iter().try_for_each(|stream| writeln!(&*stream.file.borrow(), "still open"))
    })?;
    heap.collect();
    Ok(Open { in_use, after_reap, after_major_collection: open() })
}

fn main() -> io::Result<()> {
    println!("The program opens {FILES} files, and later lets go of all but {KEPT}.");
    for (label, counting) in [("without", false), ("with", true)] {
        let Open { in_use, after_reap, after_major_collection } = use_files(counting)?;
        println!(
            "{label:>7} counting: {in_use} open, {after_reap:>3} after a reap, \
             {after_major_collection} after a major collection"
        );
    }
    Ok(())
}

#[test]
fn only_counting_closes_old_files_at_a_reap() -> io::Result<()> {
    for (counting, after_reap) in [(false, FILES), (true, KEPT)] {
        let expected = Open { in_use: FILES, after_reap, after_major_collection: KEPT };
        assert_eq!(use_files(counting)?, expected);
    }
    Ok(())
}
