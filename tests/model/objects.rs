//! The kinds of object that programs allocate, each as a table.

use std::cell::Cell;
use std::rc::Rc;

use mmgc::{AnyGc, Finalize, Gc, GcCell, GcRefCell, Mutator, Owned, Rebrand, Slice, Trace};

use crate::finalizers::finalize;
use crate::graph::Id;
use crate::probe::Probe;
use crate::table::{Edit, Link, Table};

#[derive(Clone, Copy, Debug)]
pub struct Species {
    pub kind: Kind,
    pub has_drop: bool,
}

/// How often an object has been dropped.
pub type DropCount = Rc<Cell<u32>>;

struct Witness(DropCount);

impl Drop for Witness {
    fn drop(&mut self) {
        self.0.set(self.0.get() + 1);
    }
}

/// What is stored beside an object's id, and decides whether it has `Drop`.
trait Tag<'h>: Trace + Rebrand<'h, Branded = Self> + Sized + 'h {}
impl Tag<'_> for () {}
impl Tag<'_> for Owned<Witness> {}

#[derive(Trace)]
struct Fixed<T, B>(Id, T, B);

impl<'h, T: Tag<'h>, B: Trace + Rebrand<'h, Branded = B> + 'h> Finalize<'h> for Fixed<T, B> {
    fn finalize(this: Gc<'h, Self>, mu: &Mutator<'h>) {
        finalize(mu, Gc::erase(this));
    }
}

/// Defines [`Kind`], given each kind's type and how to make it. A `fixed` body follows the id and
/// the tag, and a `slice` has them as its header.
macro_rules! kinds {
    (
        |$mu:ident, $len:ident, $link:ident|
        fixed { $($fixed:ident: $body:ty = $make:expr,)* }
        slices { $($slice:ident: $element:ty,)* }
    ) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Kind { $($fixed,)* $($slice,)* }

        impl Kind {
            const ALL: &[Self] = &[$(Self::$fixed,)* $(Self::$slice,)*];

            fn alloc<'h, T: Tag<'h>>(
                self, $mu: &Mutator<'h>, id: Id, tag: T, $len: usize, $link: Link<'h>,
            ) -> AnyGc<'h> {
                match self {
                    $(Self::$fixed => Gc::erase($mu.alloc::<Fixed<T, $body>>(Fixed(id, tag, $make))),)*
                    $(Self::$slice => Gc::erase(
                        $mu.alloc_with_header((id, tag), $len, |_| <$element>::new($link.into())),
                    ),)*
                }
            }

            fn finalize_later<'h, T: Tag<'h>>(
                self, mu: &Mutator<'h>, object: AnyGc<'h>,
            ) -> Option<()> {
                match self {
                    $(Self::$fixed => {
                        object.downcast::<Fixed<T, $body>>(mu).map(|this| mu.finalize_later(this))
                    })*
                    _ => None,
                }
            }

            fn open<'h, T: Tag<'h>>(
                self, mu: &Mutator<'h>, object: AnyGc<'h>,
            ) -> Option<(Id, &'h dyn Table<'h>)> {
                Some(match self {
                    $(Self::$fixed => {
                        let Fixed(id, _, body) = object.downcast::<Fixed<T, $body>>(mu)?.as_ref();
                        (*id, body)
                    })*
                    $(Self::$slice => {
                        let slice = object.downcast::<Slice<$element, (Id, T)>>(mu)?.as_ref();
                        (slice.header().0, slice)
                    })*
                })
            }
        }
    };
}

kinds! {
    |mu, len, link|
    fixed {
        Unbarriered: Unbarriered<'h> = Unbarriered(link.into()),
        Probe: Probe<'h> = Probe::Blank,
        Leaf: () = (),
        Plain: Plain<'h> = Plain { cells: [link.into(), link.into()] },
        Enum: Variant<'h> = Variant::new(len, link),
        Dyn: Gc<'h, dyn Table<'h> + 'h> =
            mmgc::unsize!(mu.alloc(Variant::new(len, link)) => dyn Table<'h> + 'h),
        List: GcRefCell<Vec<Link<'h>>> = GcRefCell::new(vec![link; len]),
        InlineCells: GcRefCell<Variant<'h>> = GcRefCell::new(Variant::new(len, link)),
        ListOfCells: GcRefCell<Vec<GcCell<Link<'h>>>> = GcRefCell::new(vec![link.into(); len]),
        ListOfRefCells: GcRefCell<Vec<GcRefCell<Link<'h>>>> =
            GcRefCell::new((0..len).map(|_| GcRefCell::new(link)).collect()),
    }
    slices {
        Cells: GcCell<Link<'h>>,
        WideCells: GcCell<Wide<'h>>,
    }
}

impl Kind {
    /// All but `Unbarriered`, and `Probe`, which has an operation of its own.
    pub const SOUND: &[Self] = Self::ALL.split_at(2).1;

    /// Cells outside the heap, or inside another cell, may leave counts too high.
    pub fn is_counted_exactly(self) -> bool {
        !matches!(self, Self::InlineCells | Self::ListOfCells | Self::ListOfRefCells)
    }
}

impl Species {
    pub const PROBE: Self = Self { kind: Kind::Probe, has_drop: false };

    pub fn alloc_probe<'h>(mu: &Mutator<'h>, id: Id, probe: Probe<'h>) -> AnyGc<'h> {
        Gc::erase(mu.alloc(Fixed(id, (), probe)))
    }

    pub fn open_probe<'h>(mu: &Mutator<'h>, object: AnyGc<'h>) -> Probe<'h> {
        object.downcast::<Fixed<(), Probe<'h>>>(mu).expect("it is a probe").2
    }

    /// Returns `false` for a kind that cannot have a finalizer.
    pub fn finalize_later<'h>(self, mu: &Mutator<'h>, object: AnyGc<'h>) -> bool {
        match self.has_drop {
            true => self.kind.finalize_later::<Owned<Witness>>(mu, object).is_some(),
            false => self.kind.finalize_later::<()>(mu, object).is_some(),
        }
    }

    /// Allocates an object whose slots all hold `link`. Only some kinds have `len` of them.
    pub fn alloc<'h>(
        self,
        mu: &Mutator<'h>,
        id: Id,
        drops: &DropCount,
        len: usize,
        link: Link<'h>,
    ) -> AnyGc<'h> {
        match self.has_drop {
            true => self.kind.alloc(mu, id, Owned::new(Witness(drops.clone())), len, link),
            false => self.kind.alloc(mu, id, (), len, link),
        }
    }

    /// The object's id and slots.
    pub fn open<'h>(self, mu: &Mutator<'h>, object: AnyGc<'h>) -> (Id, &'h dyn Table<'h>) {
        let opened = match self.has_drop {
            true => self.kind.open::<Owned<Witness>>(mu, object),
            false => self.kind.open::<()>(mu, object),
        };
        opened.unwrap_or_else(|| panic!("a {self:?} has become a {}", object.type_name(mu)))
    }
}

/// A link that takes three words, and whose pointer changes place.
#[derive(Clone, Copy, Trace)]
enum Wide<'h> {
    Number(u64, u64),
    First(AnyGc<'h>, u64),
    Last(u64, AnyGc<'h>),
}

impl<'h> From<Link<'h>> for Wide<'h> {
    fn from(link: Link<'h>) -> Self {
        match link {
            None => Self::Number(u64::MAX, u64::MAX),
            Some(object) if object.as_ptr().addr() & 32 == 0 => Self::First(object, u64::MAX),
            Some(object) => Self::Last(u64::MAX, object),
        }
    }
}

impl<'h> From<Wide<'h>> for Link<'h> {
    fn from(wide: Wide<'h>) -> Self {
        match wide {
            Wide::Number(..) => None,
            Wide::First(object, _) | Wide::Last(_, object) => Some(object),
        }
    }
}

trait Value<'h>: Trace + Copy + From<Link<'h>> + Into<Link<'h>> + 'h {}
impl<'h> Value<'h> for Link<'h> {}
impl<'h> Value<'h> for Wide<'h> {}

impl<'h, V: Value<'h>> Table<'h> for [GcCell<V>] {
    fn read(&self, _: &Mutator<'h>, index: usize) -> Option<Link<'h>> {
        self.get(index).map(|cell| cell.get().into())
    }

    fn edit(&self, mu: &Mutator<'h>, edit: Edit<Link<'h>>) -> bool {
        match edit.map(V::from) {
            Edit::Set(index, value) => self[index].set(mu, value),
            Edit::Fill(range, value) => GcCell::fill(mu, &self[range], value),
            Edit::Write(start, new) => GcCell::write(mu, &self[start..][..new.len()], &new),
            Edit::CopyWithin(from, to) => GcCell::copy(mu, &self[to..][..from.len()], &self[from]),
            Edit::Resize(..) | Edit::Reverse => return false,
        }
        true
    }
}

/// Implements [`Table`] by way of another table.
macro_rules! forward {
    ([$($generics:tt)*] $type:ty, |$this:ident| $table:expr) => {
        impl<'h, $($generics)*> Table<'h> for $type {
            fn read(&self, mu: &Mutator<'h>, index: usize) -> Option<Link<'h>> {
                let $this = self;
                $table.read(mu, index)
            }

            fn edit(&self, mu: &Mutator<'h>, edit: Edit<Link<'h>>) -> bool {
                let $this = self;
                $table.edit(mu, edit)
            }
        }
    };
}

forward!([](), |_leaf| <&[GcCell<Link<'h>>]>::default());
forward!([] Probe<'h>, |_probe| ());
forward!([] Plain<'h>, |plain| plain.cells);
forward!([] Variant<'h>, |variant| variant.table());
forward!([] Gc<'h, dyn Table<'h> + 'h>, |object| object.as_ref());
forward!([V: Value<'h>, const N: usize] [GcCell<V>; N], |cells| cells.as_slice());
forward!([V: Value<'h>, H] Slice<GcCell<V>, H>, |slice| slice.as_slice());
mmgc::rebrand_dyn!(Table<'_>);

#[derive(Trace)]
struct Plain<'h> {
    cells: [GcCell<Link<'h>>; 2],
}

#[derive(Trace)]
enum Variant<'h> {
    Narrow([GcCell<Link<'h>>; 2]),
    Wide([GcCell<Wide<'h>>; 2]),
}

impl<'h> Variant<'h> {
    fn new(choice: usize, link: Link<'h>) -> Self {
        Self::of(choice % 2 == 1, [link; 2])
    }

    fn of(is_wide: bool, links: [Link<'h>; 2]) -> Self {
        match is_wide {
            true => Self::Wide(links.map(|link| GcCell::new(link.into()))),
            false => Self::Narrow(links.map(GcCell::new)),
        }
    }

    fn table(&self) -> &dyn Table<'h> {
        match self {
            Self::Narrow(cells) => cells,
            Self::Wide(cells) => cells,
        }
    }
}

/// Reversing changes the variant, so cells that may be logged both move and change type.
impl<'h> Table<'h> for GcRefCell<Variant<'h>> {
    fn read(&self, mu: &Mutator<'h>, index: usize) -> Option<Link<'h>> {
        self.borrow().read(mu, index)
    }

    fn edit(&self, mu: &Mutator<'h>, edit: Edit<Link<'h>>) -> bool {
        let Edit::Reverse = edit else { return self.borrow().edit(mu, edit) };
        self.update(mu, |variant| {
            let links = [1, 0].map(|index| variant.read(mu, index).unwrap());
            *variant = Variant::of(matches!(variant, Variant::Narrow(_)), links);
        });
        true
    }
}

impl<'h> Table<'h> for GcRefCell<Vec<Link<'h>>> {
    fn read(&self, _: &Mutator<'h>, index: usize) -> Option<Link<'h>> {
        self.borrow().get(index).copied()
    }

    fn edit(&self, mu: &Mutator<'h>, edit: Edit<Link<'h>>) -> bool {
        edit.apply(&mut self.borrow_mut(mu));
        true
    }
}

impl<'h> Table<'h> for GcRefCell<Vec<GcCell<Link<'h>>>> {
    fn read(&self, mu: &Mutator<'h>, index: usize) -> Option<Link<'h>> {
        self.borrow().as_slice().read(mu, index)
    }

    fn edit(&self, mu: &Mutator<'h>, edit: Edit<Link<'h>>) -> bool {
        if !self.borrow().as_slice().edit(mu, edit.clone()) {
            edit.map(GcCell::new).apply(&mut self.borrow_mut(mu));
        }
        true
    }
}

impl<'h> Table<'h> for GcRefCell<Vec<GcRefCell<Link<'h>>>> {
    fn read(&self, _: &Mutator<'h>, index: usize) -> Option<Link<'h>> {
        self.borrow().get(index).map(|cell| *cell.borrow())
    }

    fn edit(&self, mu: &Mutator<'h>, edit: Edit<Link<'h>>) -> bool {
        match edit {
            Edit::Set(index, link) => *self.borrow()[index].borrow_mut(mu) = link,
            Edit::Resize(len, link) => {
                self.borrow_mut(mu).resize_with(len, || GcRefCell::new(link))
            }
            Edit::Reverse => self.borrow_mut(mu).reverse(),
            _ => return false,
        }
        true
    }
}

/// Broken on purpose: it stores with no barrier.
#[derive(Trace)]
struct Unbarriered<'h>(GcCell<Link<'h>>);

impl<'h> Table<'h> for Unbarriered<'h> {
    fn read(&self, _: &Mutator<'h>, index: usize) -> Option<Link<'h>> {
        (index == 0).then(|| self.0.get())
    }

    fn edit(&self, _: &Mutator<'h>, edit: Edit<Link<'h>>) -> bool {
        let Edit::Set(_, link) = edit else { return false };
        // SAFETY: a `GcCell` is a transparent `Cell`. This kind is used only in verify mode, which
        // stops a collection that misses the stored pointer before it frees anything.
        unsafe { (&raw const self.0).cast::<Link<'h>>().cast_mut().write(link) };
        true
    }
}
