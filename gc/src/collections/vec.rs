//! A growable array that never copies more than one chunk to grow.
//!
//! A short vector is one buffer, the tail, which doubles until it is the size of a chunk. A longer
//! one also has a spine, which lists its chunks: full ones, then the tail, then at most one spare.
//! The spare is empty, and saves a vector that hovers at a boundary from allocating at each pass.

use std::fmt;
use std::ops::{Bound, Range, RangeBounds};

use super::buffer::Buffer;
use crate::mutator::{NOTHING_PENDING, Pending};
use crate::space::PAGE_SIZE;
use crate::{Gc, GcCell, Mutator, Trace};

/// Small enough to copy well within a pause, and large enough that the spine is too: it takes
/// 100 KB for 100 million words.
const CHUNK_BYTES: usize = 4 * PAGE_SIZE;

type Chunk<'h, T> = Gc<'h, Buffer<T>>;
type Spine<'h, T> = Gc<'h, Buffer<Chunk<'h, T>>>;

/// A growable array of `Copy` values, with its storage in the heap. It takes two words.
///
/// Elements are copied out and never lent, so every method takes `&self`. Past 64 KiB they are kept
/// in chunks, so a push does not stall however long the vector is.
///
/// ```
/// use mmgc::{Gc, GcVec, Trace};
///
/// #[derive(Trace, Default)]
/// struct Tree<'h> {
///     children: GcVec<'h, Gc<'h, Tree<'h>>>,
/// }
///
/// mmgc::Heap::new().mutate(|mu| {
///     let tree = mu.alloc(Tree::default());
///     tree.children.push(mu, mu.alloc(Tree::default()));
///     assert_eq!(tree.children.len(), 1);
///     assert!(tree.children.iter().all(|child| child.children.is_empty()));
/// });
/// ```
#[derive(Trace)]
pub struct GcVec<'h, T> {
    tail: GcCell<Option<Chunk<'h, T>>>,
    spine: GcCell<Option<Spine<'h, T>>>,
}

static_assertions::assert_eq_size!(GcVec<'static, u8>, [usize; 2]);

impl<T> GcVec<'_, T> {
    /// Makes an empty vector. It allocates nothing.
    pub const fn new() -> Self {
        Self { tail: GcCell::new(None), spine: GcCell::new(None) }
    }
}

impl<'h, T: Copy> GcVec<'h, T> {
    /// The number of elements in a full chunk.
    const CHUNK: usize = match Buffer::<T>::capacity_in(CHUNK_BYTES) {
        0 => 1,
        capacity => capacity,
    };

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.tail.get().map_or(0, |tail| self.full_chunks(tail) * Self::CHUNK + tail.len())
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The element at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<T> {
        let (chunk, offset) = self.locate(index)?;
        chunk.get(offset)
    }

    /// The first element.
    #[inline]
    pub fn first(&self) -> Option<T> {
        self.get(0)
    }

    /// The last element.
    #[inline]
    pub fn last(&self) -> Option<T> {
        self.get(self.len().checked_sub(1)?)
    }

    /// Copies the elements out, in order. It goes by index, so the vector may change meanwhile.
    #[inline]
    pub fn iter(&self) -> VecIter<'_, 'h, T> {
        VecIter { vec: self, front: 0, back: usize::MAX }
    }

    /// Copies the elements to a `Vec`, where the stack scan of [`run`](crate::Heap::run) does not
    /// see them.
    pub fn to_vec(&self) -> Vec<T> {
        self.iter().collect()
    }

    /// Changes the element at `index`, if there is one, with no barrier.
    ///
    /// # Safety
    ///
    /// `change` changes no pointer, and uses neither the heap nor this vector.
    #[inline(always)]
    pub(super) unsafe fn change_unlogged(&self, index: usize, change: impl FnOnce(&mut T)) {
        if let Some((chunk, offset)) = self.locate(index)
            && offset < chunk.len()
        {
            // SAFETY: the element exists, and is never lent to anything else.
            change(unsafe { &mut *chunk.as_ptr().add(offset) });
        }
    }

    /// The chunk for `index`, and the offset in it, which may be past its end.
    #[inline(always)]
    fn locate(&self, index: usize) -> Option<(Chunk<'h, T>, usize)> {
        match self.spine.get() {
            None => Some((self.tail.get()?, index)),
            Some(spine) => Some((spine.get(index / Self::CHUNK)?, index % Self::CHUNK)),
        }
    }

    /// Like `locate`, for an element that is known to exist.
    fn place(&self, index: usize) -> (Chunk<'h, T>, usize) {
        self.locate(index).expect("every element is in a chunk")
    }

    /// The number of chunks before the tail.
    #[inline(always)]
    fn full_chunks(&self, tail: Chunk<'h, T>) -> usize {
        self.spine.get().map_or(0, |spine| {
            let last = spine.len() - 1;
            last - usize::from(spine.get(last).is_some_and(|chunk| !Gc::ptr_eq(chunk, tail)))
        })
    }

    #[inline]
    #[track_caller]
    fn element(&self, index: usize) -> T {
        let Some(value) = self.get(index) else { self.out_of_range(index) };
        value
    }

    #[track_caller]
    fn checked_range(&self, range: impl RangeBounds<usize>) -> Range<usize> {
        let len = self.len();
        let start = match range.start_bound() {
            Bound::Included(&start) => Some(start),
            Bound::Excluded(&start) => start.checked_add(1),
            Bound::Unbounded => Some(0),
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.checked_add(1),
            Bound::Excluded(&end) => Some(end),
            Bound::Unbounded => Some(len),
        };
        match start.zip(end) {
            Some((start, end)) if start <= end && end <= len => start..end,
            _ => panic!("the range does not lie in a vector of {len} elements"),
        }
    }

    #[cold]
    #[track_caller]
    fn out_of_range(&self, index: usize) -> ! {
        panic!("index {index} is out of range for a vector of {} elements", self.len())
    }
}

impl<'h, T: Trace + Copy + 'h> GcVec<'h, T> {
    /// Makes an empty vector that will not be copied as it grows to `capacity` elements. It
    /// allocates at most the first chunk.
    pub fn with_capacity(mu: &Mutator<'h>, capacity: usize) -> Self {
        Self::with_first_chunk(mu, capacity, NOTHING_PENDING)
    }

    /// Makes a vector with a copy of `values`.
    #[inline]
    pub fn from_slice(mu: &Mutator<'h>, values: &[T]) -> Self {
        if values.len() <= Self::CHUNK {
            let tail = (!values.is_empty()).then(|| Buffer::from_slice(mu, values));
            return Self { tail: GcCell::new(tail), spine: GcCell::new(None) };
        }
        let vec = Self::with_first_chunk(mu, values.len(), &|tracer| values.trace(tracer));
        vec.extend_from_slice(mu, values);
        vec
    }

    fn with_first_chunk(mu: &Mutator<'h>, capacity: usize, pending: Pending<'_>) -> Self {
        let tail = (capacity > 0).then(|| Buffer::new(mu, capacity.min(Self::CHUNK), pending));
        Self { tail: GcCell::new(tail), spine: GcCell::new(None) }
    }

    /// Replaces the element at `index`.
    ///
    /// # Panics
    ///
    /// If there is no such element.
    #[inline(always)]
    #[track_caller]
    pub fn set(&self, mu: &Mutator<'h>, index: usize, value: T) {
        if self.locate(index).and_then(|(chunk, offset)| chunk.set(mu, offset, value)).is_none() {
            self.out_of_range(index)
        }
    }

    /// Adds an element at the end.
    #[inline(always)]
    pub fn push(&self, mu: &Mutator<'h>, value: T) {
        if self.tail.get().and_then(|tail| tail.push(mu, value)).is_none() {
            self.grow_and_push(mu, value);
        }
    }

    /// Removes the last element.
    #[inline(always)]
    pub fn pop(&self, mu: &Mutator<'h>) -> Option<T> {
        self.tail.get()?.pop(mu).or_else(|| self.pop_from_full_chunk(mu))
    }

    /// Adds an element at `index`, and moves the later ones up.
    ///
    /// # Panics
    ///
    /// If `index` is greater than the length.
    #[track_caller]
    pub fn insert(&self, mu: &Mutator<'h>, index: usize, value: T) {
        let len = self.len();
        if index > len {
            self.out_of_range(index);
        }
        self.push(mu, value);
        self.copy_within(mu, index..len, index + 1);
        self.set(mu, index, value);
    }

    /// Removes the element at `index`, and moves the later ones down.
    ///
    /// # Panics
    ///
    /// If there is no such element.
    #[track_caller]
    pub fn remove(&self, mu: &Mutator<'h>, index: usize) -> T {
        let value = self.element(index);
        self.copy_within(mu, index + 1.., index);
        self.pop(mu);
        value
    }

    /// Exchanges two elements.
    ///
    /// # Panics
    ///
    /// If either does not exist.
    #[inline]
    #[track_caller]
    pub fn swap(&self, mu: &Mutator<'h>, a: usize, b: usize) {
        let (at_a, at_b) = (self.element(a), self.element(b));
        self.set(mu, a, at_b);
        self.set(mu, b, at_a);
    }

    /// Removes the element at `index`, and moves the last one to its place.
    ///
    /// # Panics
    ///
    /// If there is no such element.
    #[inline]
    #[track_caller]
    pub fn swap_remove(&self, mu: &Mutator<'h>, index: usize) -> T {
        let value = self.element(index);
        self.set(mu, index, self.element(self.len() - 1));
        self.pop(mu);
        value
    }

    /// Removes the elements past the first `len`. It keeps room for at most two chunks more.
    pub fn truncate(&self, mu: &Mutator<'h>, len: usize) {
        if len >= self.len() {
            return;
        }
        let (tail, offset) = self.place(len);
        if let Some(spine) = self.spine.get() {
            if len == 0 {
                self.spine.set(mu, None);
            } else if let Some(spare) = spine.get(len / Self::CHUNK + 1) {
                spine.truncate(mu, len / Self::CHUNK + 2);
                spare.truncate(mu, 0);
            }
            self.tail.set(mu, Some(tail));
        }
        tail.truncate(mu, offset);
    }

    /// Removes every element.
    pub fn clear(&self, mu: &Mutator<'h>) {
        self.truncate(mu, 0);
    }

    /// Changes the length to `len`. Any new elements are copies of `value`.
    pub fn resize(&self, mu: &Mutator<'h>, len: usize, value: T) {
        self.truncate(mu, len);
        while let wanted @ 1.. = len - self.len() {
            let tail = self.reserve(mu, wanted, &|tracer| value.trace(tracer));
            tail.fill(mu, tail.len(), wanted.min(tail.room()), value);
        }
    }

    /// Stores `value` in each element of `range`.
    ///
    /// # Panics
    ///
    /// If the range does not lie in the vector.
    #[track_caller]
    pub fn fill(&self, mu: &Mutator<'h>, range: impl RangeBounds<usize>, value: T) {
        let mut range = self.checked_range(range);
        while !range.is_empty() {
            let (chunk, offset) = self.place(range.start);
            let count = range.len().min(Self::CHUNK - offset);
            chunk.fill(mu, offset, count, value);
            range.start += count;
        }
    }

    /// Copies the elements of `source` to those from `target` on. They may overlap.
    ///
    /// # Panics
    ///
    /// If either range does not lie in the vector.
    #[track_caller]
    pub fn copy_within(&self, mu: &Mutator<'h>, source: impl RangeBounds<usize>, target: usize) {
        let Range { start: source, end } = self.checked_range(source);
        if target > self.len() - (end - source) {
            self.out_of_range(target.max(self.len()));
        }
        // Each run stays within one chunk on both sides, and overwrites nothing still to be read.
        let mut left = 0..end - source;
        while !left.is_empty() {
            let offsets = |at| [source, target].map(|start| (start + at) % Self::CHUNK);
            let (at, count);
            if target <= source {
                let [from, to] = offsets(left.start);
                (at, count) = (left.start, left.len().min(Self::CHUNK - from.max(to)));
                left.start += count;
            } else {
                let [from, to] = offsets(left.end - 1);
                count = left.len().min(from.min(to) + 1);
                left.end -= count;
                at = left.end;
            }
            let ((from_chunk, from), (chunk, to)) =
                (self.place(source + at), self.place(target + at));
            chunk.copy_from(mu, to, &from_chunk, from..from + count);
        }
    }

    /// Adds a copy of `values` at the end.
    pub fn extend_from_slice(&self, mu: &Mutator<'h>, mut values: &[T]) {
        // To trace a long source for each of its chunks would take quadratic time.
        let is_long = values.len() > Self::CHUNK;
        let mut append = || {
            while !values.is_empty() {
                let tail = self.reserve(mu, values.len(), &|tracer| values.trace(tracer));
                let (run, rest) = values.split_at(values.len().min(tail.room()));
                tail.append(mu, run);
                values = rest;
            }
        };
        if is_long { mu.allocate_deferred(append) } else { append() }
    }

    /// Adds `values` at the end. The iterator may allocate, and runs with collection deferred.
    pub fn extend(&self, mu: &Mutator<'h>, values: impl IntoIterator<Item = T>) {
        mu.allocate_deferred(|| values.into_iter().for_each(|value| self.push(mu, value)));
    }

    /// Removes the elements that `keep` refuses. It runs with collection deferred. If it panics,
    /// the vector still has all of its elements, in some order.
    pub fn retain(&self, mu: &Mutator<'h>, mut keep: impl FnMut(T) -> bool) {
        mu.no_collect(|| {
            let mut kept = 0;
            for (index, value) in self.iter().enumerate() {
                // The closure may have shortened the vector.
                if keep(value) && index < self.len() {
                    if kept < index {
                        self.swap(mu, kept, index);
                    }
                    kept += 1;
                }
            }
            self.truncate(mu, kept);
        });
    }

    #[cold]
    #[inline(never)]
    fn grow_and_push(&self, mu: &Mutator<'h>, value: T) {
        let tail = self.reserve(mu, 1, &|tracer| value.trace(tracer));
        tail.push(mu, value).expect("room was reserved");
    }

    #[cold]
    #[inline(never)]
    fn pop_from_full_chunk(&self, mu: &Mutator<'h>) -> Option<T> {
        let value = self.last()?;
        self.truncate(mu, self.len() - 1);
        Some(value)
    }

    /// Returns a tail with some room: for `wanted` more elements, or up to the end of its chunk.
    fn reserve(&self, mu: &Mutator<'h>, wanted: usize, pending: Pending<'_>) -> Chunk<'h, T> {
        let old = self.tail.get();
        let len = old.map_or(0, |tail| tail.len());
        let needed = len.checked_add(wanted).expect("a vector's length overflowed");
        let tail = match old {
            Some(full) if len == Self::CHUNK => self.chunk_after(mu, full, pending),
            Some(tail) if needed.min(Self::CHUNK) <= tail.capacity() => return tail,
            _ => {
                let capacity = Buffer::<T>::capacity_for(needed).min(Self::CHUNK);
                Buffer::copied(mu, old, capacity, pending)
            }
        };
        self.tail.set(mu, Some(tail));
        tail
    }

    /// Returns the spare, which it first adds if there is none.
    fn chunk_after(
        &self,
        mu: &Mutator<'h>,
        tail: Chunk<'h, T>,
        pending: Pending<'_>,
    ) -> Chunk<'h, T> {
        let (old, index) = (self.spine.get(), self.full_chunks(tail) + 1);
        if let Some(spare) = old.and_then(|spine| spine.get(index)) {
            return spare;
        }
        let spine = old.filter(|spine| spine.room() > 0).unwrap_or_else(|| {
            let capacity = Buffer::<Chunk<'h, T>>::capacity_for(index + 1);
            let spine = Buffer::copied(mu, old, capacity, pending);
            if old.is_none() {
                spine.append(mu, &[tail]);
            }
            self.spine.set(mu, Some(spine));
            spine
        });
        let spare = Buffer::new(mu, Self::CHUNK, pending);
        spine.append(mu, &[spare]);
        spare
    }
}

impl<T> Default for GcVec<'_, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for GcVec<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl<'v, 'h, T: Copy> IntoIterator for &'v GcVec<'h, T> {
    type Item = T;
    type IntoIter = VecIter<'v, 'h, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// The iterator of [`GcVec::iter`]. It reads each element when it gets to it.
///
/// ```
/// mmgc::Heap::new().mutate(|mu| {
///     let halves = mmgc::GcVec::from_slice(mu, &[8]);
///     for n in halves.iter().filter(|&n| n > 1) {
///         halves.push(mu, n / 2);
///     }
///     assert!(halves.iter().rev().eq([1, 2, 4, 8]));
/// });
/// ```
#[derive(Clone)]
pub struct VecIter<'v, 'h, T> {
    vec: &'v GcVec<'h, T>,
    front: usize,
    /// Unbounded until an element is taken from the back.
    back: usize,
}

impl<T: Copy> VecIter<'_, '_, T> {
    #[inline]
    fn remaining(&self) -> Range<usize> {
        self.front..self.back.min(self.vec.len())
    }
}

impl<T: Copy> Iterator for VecIter<'_, '_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let value = self.vec.get(self.front).filter(|_| self.front < self.back)?;
        self.front += 1;
        Some(value)
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<T> {
        self.front = self.front.saturating_add(n);
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining().len(), None)
    }
}

impl<T: Copy> DoubleEndedIterator for VecIter<'_, '_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        self.back = self.remaining().next_back()?;
        self.vec.get(self.back)
    }
}
