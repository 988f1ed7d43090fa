//! Types that hold no pointers.

use std::hash::{BuildHasherDefault, RandomState};
use std::marker::PhantomData;
use std::num::NonZero;
use std::time::Duration;

use crate::{Meter, Rebrand, Shape, Trace, Tracer};

macro_rules! leaf {
    ({$($generics:tt)*} $type:ty, $shape:expr) => {
        // SAFETY: the type holds no pointer, and borrows nothing for less than `'static`.
        unsafe impl<$($generics)*> Trace for $type {
            const SHAPE: Shape = $shape;

            #[inline]
            fn trace(&self, _: &mut Tracer<'_>) {}
        }
    };
}

macro_rules! unbranded {
    ($shape:expr => $($type:ty),*) => {$(
        leaf!({} $type, $shape);
        rebrand!([] $type => Self);
    )*};
}

macro_rules! integers {
    ($($type:ty),*) => {
        unbranded!(Shape::LEAF => $($type, NonZero<$type>),*);
    };
}

/// Covers signatures with no lifetime of their own. Others are `'static`, and can be skipped.
macro_rules! function_pointers {
    ($(($($arg:ident),*))*) => {$(
        leaf!({R, $($arg),*} fn($($arg),*) -> R, Shape::LEAF);
        rebrand!([R $(, $arg)*] fn($($arg),*) -> R => fn($($arg::Branded),*) -> R::Branded);
    )*};
}

integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
unbranded!(Shape::LEAF => (), bool, char, f32, f64, str, Duration, RandomState);
function_pointers!(()(A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, F));

// SAFETY: it holds no pointer, and its shape says that it lends out its buffer.
unsafe impl Trace for String {
    const SHAPE: Shape = Shape::LEAF.owning();

    #[inline]
    fn trace(&self, _: &mut Tracer<'_>) {}

    #[inline]
    fn measure(&self, meter: &mut Meter<'_>) {
        meter.add(self.capacity());
    }
}
rebrand!([] String => Self);

leaf!({T: ?Sized + 'static} &'static T, Shape::LEAF);
rebrand!([] {T: ?Sized + 'static} &'static T => Self);

leaf!({H: 'static} BuildHasherDefault<H>, Shape::LEAF);
rebrand!([] {H: 'static} BuildHasherDefault<H> => Self);

leaf!({T: ?Sized} PhantomData<T>, Shape::LEAF);

// SAFETY: the only parameter is rebranded.
unsafe impl<'h, T: Rebrand<'h> + ?Sized> Rebrand<'h> for PhantomData<T> {
    type Branded = PhantomData<T::Branded>;
}
