//! The one interface through which holders and objects are read and changed.

use std::ops::Range;

use mmgc::{AnyGc, Mutator};

pub type Link<'h> = Option<AnyGc<'h>>;

/// A change to a table of `V`s, within its bounds. It keeps its values inline, where the scan of
/// the stack finds them.
#[derive(Clone)]
pub enum Edit<V> {
    Set(usize, V),
    Fill(Range<usize>, V),
    Write(usize, [V; 2]),
    CopyWithin(Range<usize>, usize),
    Resize(usize, V),
    Reverse,
}

impl<V: Clone> Edit<V> {
    pub fn map<W>(self, convert: impl Fn(V) -> W) -> Edit<W> {
        match self {
            Self::Set(index, value) => Edit::Set(index, convert(value)),
            Self::Fill(range, value) => Edit::Fill(range, convert(value)),
            Self::Write(start, values) => Edit::Write(start, values.map(convert)),
            Self::CopyWithin(range, to) => Edit::CopyWithin(range, to),
            Self::Resize(len, value) => Edit::Resize(len, convert(value)),
            Self::Reverse => Edit::Reverse,
        }
    }

    /// What the edit means.
    pub fn apply(self, values: &mut Vec<V>) {
        match self {
            Self::Set(index, value) => values[index] = value,
            Self::Fill(range, value) => values[range].fill(value),
            Self::Write(start, new) => values[start..][..new.len()].clone_from_slice(&new),
            Self::CopyWithin(range, to) => {
                let source = values[range].to_vec();
                values[to..][..source.len()].clone_from_slice(&source);
            }
            Self::Resize(len, value) => values.resize(len, value),
            Self::Reverse => values.reverse(),
        }
    }
}

pub trait Table<'h> {
    /// `None` past the end.
    fn read(&self, mu: &Mutator<'h>, index: usize) -> Option<Link<'h>>;

    /// Returns `false`, and changes nothing, if this kind of table has no such edit.
    fn edit(&self, mu: &Mutator<'h>, edit: Edit<Link<'h>>) -> bool;
}
