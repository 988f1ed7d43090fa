//! Compile-time facts about where a type keeps its pointers.

const WORD: usize = size_of::<usize>();

/// What the collector may assume about a type's layout: see [`Trace::SHAPE`](crate::Trace::SHAPE).
///
/// The derive composes a type's shape from those of its fields. A hand-written `Trace` can keep the
/// default, [`Shape::OPAQUE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Bit `n` says that word `n` is null or a pointer. Meaningless when `opaque`.
    slots: u64,
    opaque: bool,
    cells: bool,
    owning: bool,
    /// Whether the type itself has to be finalized.
    finalized: bool,
    /// Whether some part of it has to be, which only a whole object can.
    embeds_finalized: bool,
}

impl Shape {
    /// Holds no pointers. Such objects are never scanned.
    pub const LEAF: Self = Self {
        slots: 0,
        opaque: false,
        cells: false,
        owning: false,
        finalized: false,
        embeds_finalized: false,
    };

    /// May hold pointers and cells anywhere; only `trace` can find them.
    pub const OPAQUE: Self = Self { opaque: true, cells: true, ..Self::LEAF };

    /// Keeps any pointers and cells it has in memory that it owns outside the heap, as `Vec` does.
    pub const CONTAINER: Self = Self { opaque: true, owning: true, ..Self::LEAF };

    /// One word that is null or points at an object.
    pub(crate) const POINTER: Self = Self { slots: 1, ..Self::LEAF };

    /// Adds a field that is always present, `offset` bytes from the start.
    #[must_use]
    pub const fn field(self, offset: usize, field: Self) -> Self {
        let word = offset / WORD;
        let fits = offset.is_multiple_of(WORD) && word <= field.slots.leading_zeros() as usize;
        if field.slots == 0 || !fits {
            return self.somewhere(field);
        }
        Self {
            slots: self.slots | field.slots << word,
            ..self.somewhere(Self { slots: 0, ..field })
        }
    }

    /// Adds a field whose place or presence varies, as in an enum.
    #[must_use]
    pub const fn somewhere(self, field: Self) -> Self {
        Self {
            slots: self.slots,
            opaque: self.opaque || field.has_pointers(),
            cells: self.cells || field.cells,
            owning: self.owning || field.owning,
            finalized: self.finalized,
            embeds_finalized: self.embeds_finalized || field.is_finalized(),
        }
    }

    /// Says that the type lends out memory that its `Drop` frees, as `String` does.
    ///
    /// Such a borrow does not point at the object, so it would not keep the object alive. The type
    /// therefore enters the heap only inside [`Owned`](crate::Owned) or
    /// [`GcRefCell`](crate::GcRefCell), whose guards do.
    #[must_use]
    pub const fn owning(self) -> Self {
        Self { owning: true, ..self }
    }

    /// Whether the type needs a wrapper to enter the heap: see [`Shape::owning`].
    pub const fn is_owning(self) -> bool {
        self.owning
    }

    /// Says that the type enters the heap only as a whole object, by way of
    /// [`alloc_finalized`](crate::Mutator::alloc_finalized). `#[trace(finalize)]` sets it.
    ///
    /// ```
    /// use mmgc::{Finalize, Gc, Mutator, Trace};
    ///
    /// #[derive(Trace)]
    /// #[trace(finalize)]
    /// struct File<T>(T);
    ///
    /// impl<'h, T: Trace + 'h> Finalize<'h> for File<T> {
    ///     fn finalize(_: Gc<'h, Self>, _: &Mutator<'h>) {}
    /// }
    ///
    /// mmgc::Heap::new().mutate(|mu| _ = mu.root(vec![mu.alloc_finalized(File(0))]));
    /// ```
    ///
    /// Every other way in is refused when the code is built:
    ///
    /// ```compile_fail,E0080
    /// # use mmgc::{Finalize, Gc, Mutator, Trace};
    /// # #[derive(Trace)] #[trace(finalize)] struct File<T>(T);
    /// # impl<'h, T: Trace + 'h> Finalize<'h> for File<T> { fn finalize(_: Gc<'h, Self>, _: &Mutator<'h>) {} }
    /// mmgc::Heap::new().mutate(|mu| _ = mu.alloc(File(0)));
    /// ```
    ///
    /// ```compile_fail,E0080
    /// # use mmgc::{Finalize, Gc, Mutator, Trace};
    /// # #[derive(Trace)] #[trace(finalize)] struct File<T>(T);
    /// # impl<'h, T: Trace + 'h> Finalize<'h> for File<T> { fn finalize(_: Gc<'h, Self>, _: &Mutator<'h>) {} }
    /// mmgc::Heap::new().mutate(|mu| _ = mu.alloc_slice_with(1, File));
    /// ```
    ///
    /// ```compile_fail,E0080
    /// # use mmgc::{Finalize, Gc, Mutator, Trace};
    /// # #[derive(Trace)] #[trace(finalize)] struct File<T>(T);
    /// # impl<'h, T: Trace + 'h> Finalize<'h> for File<T> { fn finalize(_: Gc<'h, Self>, _: &Mutator<'h>) {} }
    /// mmgc::Heap::new().mutate(|mu| _ = mu.root(vec![File(0)]));
    /// ```
    ///
    /// ```compile_fail,E0080
    /// # use mmgc::{Finalize, Gc, Mutator, Trace};
    /// # #[derive(Trace)] #[trace(finalize)] struct File<T>(T);
    /// # impl<'h, T: Trace + 'h> Finalize<'h> for File<T> { fn finalize(_: Gc<'h, Self>, _: &Mutator<'h>) {} }
    /// mmgc::Heap::new().mutate(|mu| _ = mu.alloc_finalized(File(File(0))));
    /// ```
    #[must_use]
    pub const fn finalized(self) -> Self {
        Self { finalized: true, ..self }
    }

    /// Whether the type, or a part of it, is [finalized](Shape::finalized).
    pub const fn is_finalized(self) -> bool {
        self.finalized || self.embeds_finalized
    }

    /// In a `const` block, refuses a type that is put where no finalizer would run.
    pub(crate) const fn refuse_finalized(self) {
        self.refuse_finalized_parts();
        assert!(
            !self.finalized,
            "this type is marked `#[trace(finalize)]`: allocate it with `alloc_finalized`"
        );
    }

    /// Like `refuse_finalized`, for a type whose own finalizer will run.
    pub(crate) const fn refuse_finalized_parts(self) {
        assert!(
            !self.embeds_finalized,
            "a part of this type is marked `#[trace(finalize)]`: allocate that part with \
             `alloc_finalized`, and hold a `Gc` to it"
        );
    }

    /// Whether a value of the type can hold a pointer.
    pub const fn has_pointers(self) -> bool {
        self.opaque || self.slots != 0
    }

    /// The shape of a cell around a value of this shape.
    pub(crate) const fn in_cell(self) -> Self {
        Self { cells: self.has_pointers(), ..self }
    }

    /// The shape of a wrapper that lends a value of this shape through a guard.
    pub(crate) const fn guarded(self) -> Self {
        Self { owning: false, ..Self::LEAF.somewhere(self) }
    }

    /// Whether the barrier can be run on some part of the value itself.
    pub(crate) const fn has_cells(self) -> bool {
        self.cells
    }

    /// The pointer words of a type that can be scanned without running its code.
    pub(crate) const fn plain_slots(self) -> Option<u64> {
        if self.opaque { None } else { Some(self.slots) }
    }

    /// Whether `T`, which has this shape, is exactly one nullable pointer.
    pub(crate) const fn is_pointer_word<T>(self) -> bool {
        size_of::<T>() == WORD && matches!(self.plain_slots(), Some(1))
    }
}
