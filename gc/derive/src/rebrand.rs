//! Generates the `Rebrand` implementation.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{GenericParam, Lifetime, parse_quote};

use crate::input::Input;
use crate::tokens::Substitution;

/// `Branded` is built from the parameter list alone. Each parameter is the brand, is rebranded in
/// turn, or is `'static`, so no field can hold another brand, however its type is spelled.
pub fn impl_rebrand(input: &Input<'_>) -> TokenStream {
    let Input { name, generics, .. } = *input;
    let (fixed, varying): (Vec<&Ident>, Vec<&Ident>) = (input.type_params())
        .partition(|param| input.skips(param) || input.declares(param, quote!('static)));

    // Each branded argument gets a parameter of its own, so that bounds such as `T: ?Sized` and
    // `T::Item: Copy` can be restated on it by changing a name.
    let branded: Vec<_> = varying.iter().map(|param| format_ident!("__Branded{param}")).collect();
    let brand = Lifetime::new("'__brand", Span::call_site());
    let types = varying.iter().copied().zip(branded.iter().cloned()).collect();
    let substitution = Substitution { name, generics, brand: brand.clone(), types };

    let mut extended = generics.clone();
    extended.params.insert(0, parse_quote!(#brand));
    extended.params.extend(branded.iter().map(|param| -> GenericParam { parse_quote!(#param) }));
    let (impl_generics, ..) = extended.split_for_impl();
    let (_, type_generics, clause) = generics.split_for_impl();
    let declared = clause.iter().flat_map(|clause| &clause.predicates);
    let restated = input.predicates().into_iter().filter_map(|predicate| {
        let restated = substitution.apply(&predicate);
        (restated.to_string() != predicate.to_string()).then_some(restated)
    });
    let branded_self = substitution.self_type();

    quote! {
        #[automatically_derived]
        unsafe impl #impl_generics ::mmgc::Rebrand<#brand> for #name #type_generics
        where
            #(#declared,)*
            #(#restated,)*
            #(#fixed: 'static,)*
            #(#varying: ::mmgc::Rebrand<#brand, Branded = #branded>, #branded: #brand,)*
        {
            type Branded = #branded_self;
        }
    }
}
