//! Types that hold their parts in place.

use std::mem::offset_of;
use std::ops::Range;

use crate::{Meter, Shape, Trace, Tracer};

/// Implements `Trace` for a type with the given public fields and no others.
macro_rules! record {
    ([$($param:ident),*] $type:ty { $($field:tt: $field_type:ty),* }) => {
        // SAFETY: each field is traced once, and gives the shape at its own offset.
        unsafe impl<$($param: Trace),*> Trace for $type {
            const SHAPE: Shape =
                Shape::LEAF$(.field(offset_of!(Self, $field), <$field_type>::SHAPE))*;

            #[inline]
            fn trace(&self, tracer: &mut Tracer<'_>) {
                $(self.$field.trace(tracer);)*
            }

            #[inline]
            fn measure(&self, meter: &mut Meter<'_>) {
                $(self.$field.measure(meter);)*
            }
        }
    };
}

macro_rules! tuple {
    ($($index:tt $param:ident),*) => {
        record!([$($param),*] ($($param,)*) { $($index: $param),* });
        rebrand!([$($param),*] ($($param,)*) => ($($param::Branded,)*));
    };
}

tuple!(0 A);
tuple!(0 A, 1 B);
tuple!(0 A, 1 B, 2 C);
tuple!(0 A, 1 B, 2 C, 3 D);
tuple!(0 A, 1 B, 2 C, 3 D, 4 E);
tuple!(0 A, 1 B, 2 C, 3 D, 4 E, 5 F);
tuple!(0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G);
tuple!(0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G, 7 H);

record!([T] Range<T> { start: T, end: T });
rebrand!([T] Range<T> => Range<T::Branded>);

/// Traces each of `items`, without visiting them if their type has no pointers.
#[inline]
pub(super) fn trace_each<'a, T: Trace + 'a>(
    items: impl IntoIterator<Item = &'a T>,
    tracer: &mut Tracer<'_>,
) {
    const { T::SHAPE.refuse_finalized() };
    if T::SHAPE.has_pointers() {
        items.into_iter().for_each(|item| item.trace(tracer));
    }
}

// SAFETY: each element is traced once.
unsafe impl<T: Trace> Trace for [T] {
    const SHAPE: Shape = Shape::LEAF.somewhere(T::SHAPE);

    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        trace_each(self, tracer);
    }

    #[inline]
    fn measure(&self, meter: &mut Meter<'_>) {
        meter.elements(self);
    }
}
rebrand!([T] [T] => [T::Branded]);

// SAFETY: each element is traced once, and gives the shape at its own offset.
unsafe impl<T: Trace, const N: usize> Trace for [T; N] {
    const SHAPE: Shape = {
        let mut shape = Shape::LEAF;
        let mut index = 0;
        // More elements add nothing to a shape that has no pointers, or is already opaque, so the
        // loop is short however long the array is.
        while index < N && (index == 0 || matches!(shape.plain_slots(), Some(1..))) {
            shape = shape.field(index * size_of::<T>(), T::SHAPE);
            index += 1;
        }
        shape
    };

    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        trace_each(self, tracer);
    }

    #[inline]
    fn measure(&self, meter: &mut Meter<'_>) {
        meter.elements(self);
    }
}
rebrand!([T] {const N: usize} [T; N] => [T::Branded; N]);

// SAFETY: the value is traced if there is one. Null is the only value that a pointer word leaves
// spare, so when the option is no larger than that word, `None` is null.
unsafe impl<T: Trace> Trace for Option<T> {
    const SHAPE: Shape = if T::SHAPE.is_pointer_word::<T>() && size_of::<Self>() == size_of::<T>() {
        T::SHAPE
    } else {
        Shape::LEAF.somewhere(T::SHAPE)
    };

    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        if let Some(value) = self {
            value.trace(tracer);
        }
    }

    #[inline]
    fn measure(&self, meter: &mut Meter<'_>) {
        if let Some(value) = self {
            value.measure(meter);
        }
    }
}
rebrand!([T] Option<T> => Option<T::Branded>);

// SAFETY: whichever value is present is traced.
unsafe impl<T: Trace, E: Trace> Trace for Result<T, E> {
    const SHAPE: Shape = Shape::LEAF.somewhere(T::SHAPE).somewhere(E::SHAPE);

    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        match self {
            Ok(value) => value.trace(tracer),
            Err(error) => error.trace(tracer),
        }
    }

    #[inline]
    fn measure(&self, meter: &mut Meter<'_>) {
        match self {
            Ok(value) => value.measure(meter),
            Err(error) => error.measure(meter),
        }
    }
}
rebrand!([T, E] Result<T, E> => Result<T::Branded, E::Branded>);
