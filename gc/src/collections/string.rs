//! A growable string.
//!
//! Bytes that are lent out never change. Appending writes only past them, and a string that is
//! shortened while it has readers leaves its buffer to them and moves to a new one.

use std::cell::Cell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use super::buffer::Buffer;
use crate::mutator::NOTHING_PENDING;
use crate::{Gc, GcCell, Mutator, Str, Trace};

type Bytes<'h> = Gc<'h, Buffer<u8>>;

/// A growable UTF-8 string, with its text in one piece in the heap. It takes two words.
///
/// ```
/// use mmgc::GcStr;
/// use std::fmt::Write;
///
/// mmgc::Heap::new().mutate(|mu| {
///     let text = mu.alloc(GcStr::from_str(mu, "ab"));
///     text.push_str(mu, &text.borrow());
///     write!(text.writer(mu), " is {} long", text.len()).unwrap();
///     assert_eq!(*text, "abab is 4 long");
/// });
/// ```
#[derive(Default, Trace)]
pub struct GcStr<'h> {
    buffer: GcCell<Option<Bytes<'h>>>,
    /// The number of guards on the current buffer.
    #[trace(skip)]
    readers: Cell<usize>,
}

impl<'h> GcStr<'h> {
    /// Makes an empty string. It allocates nothing.
    pub const fn new() -> Self {
        Self { buffer: GcCell::new(None), readers: Cell::new(0) }
    }

    /// Makes a string with a copy of `text`.
    pub fn from_str(mu: &Mutator<'h>, text: &str) -> Self {
        let buffer = (!text.is_empty()).then(|| Buffer::new(mu, text.len(), NOTHING_PENDING));
        let string = Self { buffer: GcCell::new(buffer), readers: Cell::new(0) };
        string.push_str(mu, text);
        string
    }

    /// The length in bytes.
    #[inline]
    pub fn len(&self) -> usize {
        self.buffer.get().map_or(0, |buffer| buffer.len())
    }

    /// Whether there is no text.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Lends the text as it is now, without copying it. The string may change meanwhile.
    #[inline]
    pub fn borrow(&self) -> GcStrRef<'_, 'h> {
        self.readers.set(self.readers.get() + 1);
        GcStrRef { owner: self, buffer: self.buffer.get(), len: self.len() }
    }

    /// Allocates an immutable copy of the text.
    pub fn to_str(&self, mu: &Mutator<'h>) -> Gc<'h, Str> {
        mu.alloc_str(&self.borrow())
    }

    /// Adds a character at the end.
    #[inline]
    pub fn push(&self, mu: &Mutator<'h>, character: char) {
        self.push_str(mu, character.encode_utf8(&mut [0; 4]));
    }

    /// Adds `text` at the end.
    #[inline]
    pub fn push_str(&self, mu: &Mutator<'h>, text: &str) {
        let buffer = match self.buffer.get() {
            Some(buffer) if text.len() <= buffer.room() => buffer,
            None if text.is_empty() => return,
            _ => self.move_to_new_buffer(mu, Buffer::<u8>::capacity_for(self.len() + text.len())),
        };
        buffer.append(mu, text.as_bytes());
    }

    /// Removes the last character.
    pub fn pop(&self, mu: &Mutator<'h>) -> Option<char> {
        let (len, character) = self.borrow().char_indices().next_back()?;
        self.truncate(mu, len);
        Some(character)
    }

    /// Removes the text past the first `len` bytes. If the text is lent out, it copies the rest.
    ///
    /// # Panics
    ///
    /// If that would split a character.
    #[track_caller]
    pub fn truncate(&self, mu: &Mutator<'h>, len: usize) {
        let Some(buffer) = self.buffer.get().filter(|buffer| len < buffer.len()) else { return };
        assert!(self.borrow().is_char_boundary(len), "byte {len} is inside a character");
        if self.readers.get() == 0 {
            buffer.truncate(mu, len);
        } else {
            self.move_to_new_buffer(mu, len);
        }
    }

    /// Removes all of the text.
    pub fn clear(&self, mu: &Mutator<'h>) {
        self.truncate(mu, 0);
    }

    /// A target for `write!` that appends to the string. `write!` runs the formatting code of its
    /// arguments with collection deferred.
    pub fn writer<'w>(&'w self, mu: &'w Mutator<'h>) -> impl fmt::Write {
        Writer { string: self, mu }
    }

    /// Keeps up to `capacity` bytes of the text.
    #[cold]
    fn move_to_new_buffer(&self, mu: &Mutator<'h>, capacity: usize) -> Bytes<'h> {
        let buffer = Buffer::copied(mu, self.buffer.get(), capacity, NOTHING_PENDING);
        self.buffer.set(mu, Some(buffer));
        self.readers.set(0);
        buffer
    }
}

struct Writer<'w, 'h> {
    string: &'w GcStr<'h>,
    mu: &'w Mutator<'h>,
}

impl fmt::Write for Writer<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.string.push_str(self.mu, text);
        Ok(())
    }

    fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) -> fmt::Result {
        self.mu.allocate_deferred(|| fmt::write(self, arguments))
    }
}

/// The text that a [`GcStr`] had when it was [borrowed](GcStr::borrow). It dereferences to `str`.
///
/// ```
/// mmgc::Heap::new().mutate(|mu| {
///     let text = mmgc::GcStr::from_str(mu, "old");
///     let before = text.borrow();
///     text.clear(mu);
///     text.push_str(mu, "new");
///     assert_eq!((&*before, &*text.borrow()), ("old", "new"));
/// });
/// ```
pub struct GcStrRef<'s, 'h> {
    owner: &'s GcStr<'h>,
    buffer: Option<Bytes<'h>>,
    len: usize,
}

impl Deref for GcStrRef<'_, '_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        // SAFETY: a buffer holds whole characters, and these do not change while it has a reader.
        // The result points into the buffer, and so keeps it alive.
        self.buffer.map_or("", |buffer| unsafe {
            str::from_utf8_unchecked(&*buffer.elements(0..self.len))
        })
    }
}

impl Drop for GcStrRef<'_, '_> {
    #[inline]
    fn drop(&mut self) {
        // A string never returns to a buffer that it has left.
        if self.owner.buffer.get().map(Gc::as_ptr) == self.buffer.map(Gc::as_ptr) {
            self.owner.readers.set(self.owner.readers.get() - 1);
        }
    }
}

impl fmt::Debug for GcStrRef<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl fmt::Display for GcStrRef<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl fmt::Debug for GcStr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.borrow().fmt(f)
    }
}

impl fmt::Display for GcStr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.borrow().fmt(f)
    }
}

impl PartialEq for GcStr<'_> {
    fn eq(&self, other: &Self) -> bool {
        *self == *other.borrow()
    }
}

impl Eq for GcStr<'_> {}

impl PartialEq<str> for GcStr<'_> {
    fn eq(&self, other: &str) -> bool {
        *self.borrow() == *other
    }
}

impl PartialEq<&str> for GcStr<'_> {
    fn eq(&self, other: &&str) -> bool {
        *self == **other
    }
}

impl Hash for GcStr<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.borrow().hash(state);
    }
}
