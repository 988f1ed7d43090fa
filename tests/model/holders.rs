//! Each way of rooting, as a table.

use std::cell::{Cell, RefCell};

use mmgc::{GcRoot, Mutator, Registered, Root, ValueStack};

use crate::table::{Edit, Link, Table};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holder {
    Locals,
    Roots,
    RegisteredCells,
    RegisteredList,
    Stack,
}

impl Holder {
    pub const ALL: &[Self] =
        &[Self::Locals, Self::Roots, Self::RegisteredCells, Self::RegisteredList, Self::Stack];
    /// Those that are registered, and change with no barrier.
    pub const OPENED: &[Self] = &[Self::RegisteredCells, Self::RegisteredList, Self::Stack];
    pub const FIRST_LEN: usize = 3;
}

/// Enough for the value stack to move its watermark several times.
pub const LONGEST_TABLE: usize = 2600;
/// Each handle is an allocation, and so under stress a collection.
const MOST_HANDLES: usize = 16;

/// A holder that is one of the entry's local variables.
pub type Locals<'h> = [Cell<Link<'h>>; Holder::FIRST_LEN];

impl<'h> Table<'h> for Locals<'h> {
    fn read(&self, _: &Mutator<'h>, index: usize) -> Option<Link<'h>> {
        self.get(index).map(Cell::get)
    }

    fn edit(&self, _: &Mutator<'h>, edit: Edit<Link<'h>>) -> bool {
        let Edit::Set(index, link) = edit else { return false };
        self[index].set(link);
        true
    }
}

#[derive(GcRoot)]
struct List<'h>(RefCell<Vec<Link<'h>>>);

/// The holders that outlive an entry. Each is opened only when it is used, since opening one does
/// a barrier's work and could hide a fault.
pub struct Holders {
    roots: RefCell<Vec<Root<Link<'static>>>>,
    cells: RefCell<Vec<Registered<Cell<Link<'static>>>>>,
    list: Registered<List<'static>>,
    stack: Registered<ValueStack<'static, Link<'static>>>,
}

impl Holders {
    pub fn new<'h>(mu: &Mutator<'h>) -> Self {
        let holders = Self {
            roots: RefCell::default(),
            cells: RefCell::default(),
            list: mu.register(List(RefCell::default())),
            stack: mu.register(ValueStack::<Link<'h>>::new(mu, LONGEST_TABLE)),
        };
        for table in Holder::ALL.iter().filter_map(|&holder| holders.table(holder)) {
            assert!(table.edit(mu, Edit::Resize(Holder::FIRST_LEN, None)));
        }
        holders
    }

    /// `None` for the locals.
    pub fn table<'h>(&self, holder: Holder) -> Option<&dyn Table<'h>> {
        match holder {
            Holder::Locals => None,
            Holder::Roots => Some(&self.roots),
            Holder::RegisteredCells => Some(&self.cells),
            Holder::RegisteredList => Some(&self.list),
            Holder::Stack => Some(&self.stack),
        }
    }

    /// The space that the handles' own objects take, at the smallest cell each.
    pub fn handle_bytes(&self) -> usize {
        16 * (self.roots.borrow().len() + self.cells.borrow().len())
    }
}

fn resize_handles<H>(handles: &RefCell<Vec<H>>, len: usize, make: impl FnMut() -> H) -> bool {
    (len <= MOST_HANDLES).then(|| handles.borrow_mut().resize_with(len, make)).is_some()
}

impl<'h> Table<'h> for RefCell<Vec<Root<Link<'static>>>> {
    fn read(&self, mu: &Mutator<'h>, index: usize) -> Option<Link<'h>> {
        self.borrow().get(index).map(|root| *root.get(mu))
    }

    fn edit(&self, mu: &Mutator<'h>, edit: Edit<Link<'h>>) -> bool {
        match edit {
            Edit::Set(index, link) => self.borrow_mut()[index] = mu.root(link),
            Edit::Resize(len, link) => return resize_handles(self, len, || mu.root(link)),
            _ => return false,
        }
        true
    }
}

impl<'h> Table<'h> for RefCell<Vec<Registered<Cell<Link<'static>>>>> {
    fn read(&self, mu: &Mutator<'h>, index: usize) -> Option<Link<'h>> {
        self.borrow().get(index).map(|cell| cell.get(mu).get())
    }

    fn edit(&self, mu: &Mutator<'h>, edit: Edit<Link<'h>>) -> bool {
        match edit {
            Edit::Set(index, link) => self.borrow()[index].get(mu).set(link),
            Edit::Resize(len, link) => {
                return resize_handles(self, len, || mu.register(Cell::new(link)));
            }
            _ => return false,
        }
        true
    }
}

impl<'h> Table<'h> for Registered<List<'static>> {
    fn read(&self, mu: &Mutator<'h>, index: usize) -> Option<Link<'h>> {
        self.get(mu).0.borrow().get(index).copied()
    }

    fn edit(&self, mu: &Mutator<'h>, edit: Edit<Link<'h>>) -> bool {
        edit.apply(&mut self.get(mu).0.borrow_mut());
        true
    }
}

impl<'h> Table<'h> for Registered<ValueStack<'static, Link<'static>>> {
    fn read(&self, mu: &Mutator<'h>, index: usize) -> Option<Link<'h>> {
        self.get(mu).get(index)
    }

    fn edit(&self, mu: &Mutator<'h>, edit: Edit<Link<'h>>) -> bool {
        let stack = self.get(mu);
        match edit {
            Edit::Set(index, link) => stack.set(mu, index, link),
            Edit::Fill(range, link) => range.for_each(|index| stack.set(mu, index, link)),
            Edit::Resize(len, link) => {
                stack.truncate(mu, len);
                (stack.len()..len).for_each(|_| stack.push(mu, link).unwrap());
            }
            _ => return false,
        }
        true
    }
}
