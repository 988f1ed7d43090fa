//! Types that hold their parts in memory that they own outside the heap.
//!
//! Their shape does not depend on their elements', or a recursive type's would depend on itself.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use super::inline::trace_each;
use crate::{Meter, Rebrand, Shape, Trace, Tracer};

/// Implements both traits for a collection, given the iterator over each parameter's values,
/// the method that says how many entries it has room for, and how many places iterating looks at.
///
/// A hasher lies in the collection's own bytes and is lent out, so it is traced like any field.
macro_rules! collection {
    ($name:ident<$($param:ident: $values:ident),* $(; $hasher:ident)?>, $room:ident, $places:ident) => {
        // SAFETY: each element is traced once. Neither iterating nor dropping the collection
        // compares or hashes its elements.
        unsafe impl<$($param: Trace,)* $($hasher: Trace + 'static)?> Trace
            for $name<$($param,)* $($hasher)?>
        {
            const SHAPE: Shape = Shape::CONTAINER$(.somewhere(<$hasher as Trace>::SHAPE))?;

            #[inline]
            fn trace(&self, tracer: &mut Tracer<'_>) {
                $(trace_each(self.$values(), tracer);)*
                $(<$hasher as Trace>::trace(self.hasher(), tracer);)?
            }

            #[inline]
            fn measure(&self, meter: &mut Meter<'_>) {
                meter.add(self.$room().saturating_mul(size_of::<($($param,)*)>()));
                $(meter.elements_among(self.$places(), self.$values());)*
            }
        }
        rebrand!(
            [$($param),*] {$($hasher: 'static)?}
            $name<$($param,)* $($hasher)?> => $name<$($param::Branded,)* $($hasher)?>
        );
    };
}

collection!(Vec<T: iter>, capacity, len);
collection!(VecDeque<T: iter>, capacity, len);
collection!(BTreeSet<T: iter>, len, len);
collection!(BTreeMap<K: keys, V: values>, len, len);
collection!(HashSet<T: iter; S>, capacity, capacity);
collection!(HashMap<K: keys, V: values; S>, capacity, capacity);

// SAFETY: the box is its value's only owner.
unsafe impl<T: Trace + ?Sized> Trace for Box<T> {
    const SHAPE: Shape = Shape::CONTAINER;

    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        const { T::SHAPE.refuse_finalized() };
        T::trace(self, tracer);
    }

    #[inline]
    fn measure(&self, meter: &mut Meter<'_>) {
        meter.add(size_of_val::<T>(self));
        meter.elements([&**self]);
    }
}

// SAFETY: the only parameter is rebranded.
unsafe impl<'h, T: Rebrand<'h> + ?Sized> Rebrand<'h> for Box<T> {
    type Branded = Box<T::Branded>;
}
