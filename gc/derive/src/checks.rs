//! Generates the compile-time checks that make a derived implementation safe.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse_quote;

use crate::input::{Field, Input, Variant};
use crate::tokens::{Substitution, mentions};
use crate::trace::{bounds, field_shape};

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

/// Compiles only if a type marked `#[trace(finalize)]` implements `Finalize` for its brand.
///
/// A `where` clause on `Trace` would be circular, since `Finalize` requires `Trace`.
pub fn implements_finalize(input: &Input<'_>) -> TokenStream {
    if !input.finalize {
        return quote!();
    }
    let mut generics = input.generics.clone();
    if generics.lifetimes().next().is_none() {
        generics.params.insert(0, parse_quote!('__brand));
    }
    let brand = generics.lifetimes().next().map(|param| &param.lifetime);
    let (impl_generics, ..) = generics.split_for_impl();
    let (name, (_, type_generics, _)) = (input.name, input.generics.split_for_impl());
    let (bounds, params) = (bounds(input, &quote!(::mmgc::Trace)), input.type_params());
    let call = quote_spanned!(name.span()=> must_implement_finalize::<#brand, Self>(););
    quote! {
        #[allow(dead_code)]
        const _: () = {
            fn must_implement_finalize<'h, T: ::mmgc::Finalize<'h>>() {}
            trait __Finalized<'h> {
                fn check();
            }
            impl #impl_generics __Finalized<#brand> for #name #type_generics
            where
                #bounds
                #(#params: #brand,)*
            {
                fn check() { #call }
            }
        };
    }
}

/// Rejects `#[trace(finalize)]` on a registered root, which is never finalized.
pub fn root_is_not_finalized(input: &Input<'_>) -> TokenStream {
    if !input.finalize {
        return quote!();
    }
    let message = "a registered root cannot be finalized: `#[trace(finalize)]` needs `Trace`";
    syn::Error::new_spanned(input.name, message).into_compile_error()
}

/// Rejects each owning or finalized field whose shape is known without the type's arguments.
///
/// Allocation checks the whole shape too, but only in a full build, and cannot name the field.
pub fn field_shapes(input: &Input<'_>) -> TokenStream {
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
            let place = describe(input, variant, field);
            let finalized = format!(
                "{place} holds a type marked `#[trace(finalize)]`: allocate that with \
                 `alloc_finalized`, and hold a `Gc` to it"
            );
            let not_owning = (!input.owning).then(|| {
                let message = owning_message(input, &place);
                quote_spanned!(field.span()=> ::core::assert!(!__shape().is_owning(), #message);)
            });
            checks.extend(quote_spanned! {field.span()=>
                const _: () = {
                    const fn __shape<#lifetime>() -> ::mmgc::Shape { #shape }
                    #not_owning
                    ::core::assert!(!__shape().is_finalized(), #finalized);
                };
            });
        }
    }
    checks
}

fn describe(input: &Input<'_>, variant: &Variant<'_>, field: &Field<'_>) -> String {
    let (name, member) = (input.name, field.member.to_token_stream());
    let variant = variant.name.map(|variant| format!("::{variant}")).unwrap_or_default();
    format!("field `{member}` of `{name}{variant}`")
}

fn owning_message(input: &Input<'_>, place: &str) -> String {
    let name = input.name;
    format!(
        "{place} owns memory outside the heap: wrap it in `Owned`, \
         or in `GcRefCell` if it holds pointers. If `{name}` is only kept inside a `GcRefCell` \
         or a root, mark it `#[trace(owning)]`"
    )
}
