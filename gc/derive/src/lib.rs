//! Derive macros for `mmgc`, which re-exports them.

mod checks;
mod input;
mod rebrand;
mod tokens;
mod trace;

use proc_macro::TokenStream;
use quote::quote;
use syn::DeriveInput;

use input::Input;

/// Implements `Trace` and `Rebrand`, so that a struct or an enum can be stored in the heap.
///
/// - Every field is `Trace`, or is skipped.
/// - The type has at most one lifetime parameter, which is the heap's brand.
/// - A type with a lifetime or type parameter cannot implement `Drop`, which could follow a pointer
///   to a freed object. Put what needs `Drop` in an `Owned` field.
/// - A field that owns memory outside the heap (a `String`, a `Vec`, a `Box`) goes inside `Owned`
///   or `GcRefCell`. Where that depends on a type or const parameter, it is checked when the code
///   that allocates the type is built.
/// - What the fields own outside the heap is measured, so that the heap is charged for it.
///
/// | attribute | on | meaning |
/// |---|---|---|
/// | `#[trace(skip)]` | a field | It is not traced. Its type must be `'static`, so that it holds no pointers, and `Copy` or a `Cell` of a `Copy` type. Anything else goes in `Owned`. |
/// | `#[trace(owning)]` | the type | It may have owning fields. It can be kept in a `GcRefCell`, a `Root` or a registered root, but not allocated by itself. |
/// | `#[trace(finalize)]` | the type | It must implement `Finalize`, and enters the heap only through `alloc_finalized`. It cannot be a field, an element or a root's value, where no finalizer would run: hold a `Gc` to it. |
/// | `#[trace(no_rebrand)]` | the type | [`Rebrand`](derive@Rebrand) is not implemented. |
#[proc_macro_derive(Trace, attributes(trace))]
pub fn derive_trace(item: TokenStream) -> TokenStream {
    expand(item, |input| {
        let parts = [
            trace::impl_trace,
            checks::no_drop,
            checks::field_shapes,
            checks::implements_finalize,
            default_rebrand,
        ];
        parts.iter().map(|part| part(input)).collect()
    })
}

/// Implements `GcRoot` and `Rebrand`, so that a struct or an enum can be registered with a heap.
///
/// Every field is `GcRoot` or is skipped. That takes in every `Trace` type, owning or not, and a
/// `Cell` or `RefCell` of one. `#[trace(skip)]` takes any `'static` type. The rules on lifetimes
/// and `Drop`, and `#[trace(no_rebrand)]`, are those of [`Trace`](derive@Trace).
///
/// A type that is `Trace` is already `GcRoot`, so it does not derive both.
#[proc_macro_derive(GcRoot, attributes(trace))]
pub fn derive_gc_root(item: TokenStream) -> TokenStream {
    expand(item, |input| {
        let parts =
            [trace::impl_gc_root, checks::no_drop, checks::root_is_not_finalized, default_rebrand];
        parts.iter().map(|part| part(input)).collect()
    })
}

/// Implements `Rebrand` alone, for a type with a hand-written `Trace` or `GcRoot`.
///
/// The lifetime parameter becomes the new brand, and each type parameter is rebranded in turn. A
/// type parameter that is declared `'static`, or that a `#[trace(skip)]` field mentions, is left as
/// it is and must be `'static`.
#[proc_macro_derive(Rebrand, attributes(trace))]
pub fn derive_rebrand(item: TokenStream) -> TokenStream {
    expand(item, rebrand::impl_rebrand)
}

fn default_rebrand(input: &Input<'_>) -> proc_macro2::TokenStream {
    if input.no_rebrand { quote!() } else { rebrand::impl_rebrand(input) }
}

fn expand(item: TokenStream, generate: fn(&Input<'_>) -> proc_macro2::TokenStream) -> TokenStream {
    let item = syn::parse_macro_input!(item as DeriveInput);
    Input::parse(&item).map_or_else(syn::Error::into_compile_error, |input| generate(&input)).into()
}
