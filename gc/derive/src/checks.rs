//! Generates the compile-time checks that make a derived implementation safe.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse_quote;

use crate::input::{Field, Input, Variant};
use crate::tokens::{Substitution, mentions};
use crate::trace::field_shape;

/// Conflicts with a `Drop` implementation on any type that could hold a pointer.
///
/// The compiler's error quotes the trait's name, which is therefore the explanation.
pub fn no_drop(input: &Input<'_>) -> TokenStream {
    if input.generics.lifetimes().count() + input.type_params().count() == 0 {
        return quote!();
    }
    let name = input.name;
    let (impl_generics, type_generics, clause) = input.generics.split_for_impl();
    let rule = quote!(TracedTypeMustNotImplementDrop_PutWhatNeedsDropInAnOwnedField);
    quote! {
        #[allow(dead_code, drop_bounds, non_camel_case_types)]
        const _: () = {
            trait #rule {}
            impl<T: ::core::ops::Drop + ?::core::marker::Sized> #rule for T {}
            impl #impl_generics #rule for #name #type_generics #clause {}
        };
    }
}

/// Statements that compile only if every skipped field is `'static`.
///
/// They go first in a function body, since lifetimes are not checked in unreachable code. A `where`
/// clause would put the error at each use of the type, far from the field.
pub fn skipped_fields_are_static(input: &Input<'_>) -> TokenStream {
    let mut body = quote!();
    for field in input.fields().filter(|field| field.skip) {
        let ty = field.ty;
        body.extend(quote_spanned! {field.span()=> {
            fn skipped_field_must_be_static<T: ?::core::marker::Sized + 'static>() {}
            skipped_field_must_be_static::<#ty>();
        }});
    }
    body
}

/// Statements that compile only if every skipped field is `Copy`, or a `Cell` of a `Copy` type.
///
/// Any other could contain a `GcCell`, which the barrier would log by address and later trace, even
/// if a `RefCell` had put something else in its place. Nor can these lend out memory of their own.
pub fn skipped_fields_are_plain(input: &Input<'_>) -> TokenStream {
    let fields = input.fields().filter(|field| field.skip);
    let checks: Vec<_> = fields
        .map(|field| {
            let ty = field.ty;
            quote_spanned!(field.span()=> skipped_field_must_be_plain::<#ty, _>();)
        })
        .collect();
    if checks.is_empty() {
        return quote!();
    }
    // The parameter only keeps the two implementations from overlapping.
    quote! {{
        #[diagnostic::on_unimplemented(
            message = "`{Self}` cannot be skipped, because it is neither `Copy` nor a `Cell` of a `Copy` type",
            note = "wrap it in `Owned` instead"
        )]
        trait __Plain<const IN_CELL: ::core::primitive::bool> {}
        #[diagnostic::do_not_recommend]
        impl<T: ::core::marker::Copy> __Plain<false> for T {}
        #[diagnostic::do_not_recommend]
        impl<T: ::core::marker::Copy> __Plain<true> for ::core::cell::Cell<T> {}
        fn skipped_field_must_be_plain<T: __Plain<B>, const B: ::core::primitive::bool>() {}
        #(#checks)*
    }}
}

/// Rejects each owning field whose shape is known without the type's arguments.
///
/// Allocation checks the whole shape too, but only in a full build, and cannot name the field.
pub fn no_owning_fields(input: &Input<'_>) -> TokenStream {
    if input.owning {
        return quote!();
    }
    let Input { name, generics, .. } = *input;
    // Keeping the brand's name lets the compiler merge repeated errors for a field that is not
    // `Trace`.
    let lifetime = generics.lifetimes().next();
    let brand = lifetime.map_or_else(|| parse_quote!('static), |param| param.lifetime.clone());
    let without_self = Substitution { name, generics, brand, types: Vec::new() };
    let params = || input.type_params().chain(generics.const_params().map(|param| &param.ident));
    let is_generic = |field: &Field<'_>| params().any(|param| mentions(field.ty, param));

    let mut checks = quote!();
    for variant in &input.variants {
        for field in variant.fields.iter().filter(|field| !field.skip && !is_generic(field)) {
            let shape = without_self.apply(field_shape(field));
            let message = owning_message(input, variant, field);
            checks.extend(quote_spanned! {field.span()=>
                const _: () = {
                    const fn __shape<#lifetime>() -> ::mmgc::Shape { #shape }
                    ::core::assert!(!__shape().is_owning(), #message);
                };
            });
        }
    }
    checks
}

fn owning_message(input: &Input<'_>, variant: &Variant<'_>, field: &Field<'_>) -> String {
    let (name, member) = (input.name, field.member.to_token_stream());
    let variant = variant.name.map(|variant| format!("::{variant}")).unwrap_or_default();
    format!(
        "field `{member}` of `{name}{variant}` owns memory outside the heap: wrap it in `Owned`, \
         or in `GcRefCell` if it holds pointers. If `{name}` is only kept inside a `GcRefCell` \
         or a root, mark it `#[trace(owning)]`"
    )
}
