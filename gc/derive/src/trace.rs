//! Generates the `Trace` and `GcRoot` implementations.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Type;
use syn::visit::{self, Visit};

use crate::checks;
use crate::input::{Field, Input, is_param};
use crate::tokens::mentions;

pub fn impl_trace(input: &Input<'_>) -> TokenStream {
    let path = quote!(::mmgc::Trace);
    let shape = shape(input);
    let trace = trace_method(input, "Trace", "trace", checks::skipped_fields_are_plain(input));
    let measure = measure_method(input);
    implement(input, &path, quote!(const SHAPE: ::mmgc::Shape = #shape; #trace #measure))
}

fn measure_method(input: &Input<'_>) -> TokenStream {
    let meter = Ident::new("meter", Span::mixed_site());
    let calls = for_each_traced_field(input, |field, value| {
        let ty = field.ty;
        quote_spanned!(field.span()=> <#ty as ::mmgc::Trace>::measure(#value, #meter);)
    });
    quote! {
        #[inline]
        fn measure(&self, #meter: &mut ::mmgc::Meter<'_>) {
            #calls
        }
    }
}

pub fn impl_gc_root(input: &Input<'_>) -> TokenStream {
    let trace_root = trace_method(input, "GcRoot", "trace_root", quote!());
    let return_if_borrowed = for_each_traced_field(input, |field, value| {
        let ty = field.ty;
        quote_spanned!(field.span()=> if <#ty as ::mmgc::GcRoot>::is_borrowed(#value) { return true; })
    });
    let items = quote! {
        #trace_root

        #[inline]
        #[allow(unreachable_code)]
        fn is_borrowed(&self) -> ::core::primitive::bool {
            #return_if_borrowed
            false
        }
    };
    implement(input, &quote!(::mmgc::GcRoot), items)
}

pub fn field_shape(field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    quote_spanned!(field.span()=> <#ty as ::mmgc::Trace>::SHAPE)
}

fn shape(input: &Input<'_>) -> TokenStream {
    let mut shape = quote!(::mmgc::Shape::LEAF);
    for variant in &input.variants {
        for (index, field) in variant.fields.iter().enumerate().filter(|(_, field)| !field.skip) {
            let (member, field_shape) = (&field.member, field_shape(field));
            let is_last = index + 1 == variant.fields.len();
            shape.extend(
                if variant.name.is_some() || (is_last && may_be_unsized(input, field.ty)) {
                    quote!(.somewhere(#field_shape))
                } else {
                    quote!(.field(::core::mem::offset_of!(Self, #member), #field_shape))
                },
            );
        }
    }
    shape.extend(input.owning.then(|| quote!(.owning())));
    shape.extend(input.finalize.then(|| quote!(.finalized())));
    shape
}

/// Whether `offset_of!` might refuse a field of this type.
fn may_be_unsized(input: &Input<'_>, ty: &Type) -> bool {
    match ty {
        Type::Slice(_) | Type::TraitObject(_) => true,
        Type::Group(group) => may_be_unsized(input, &group.elem),
        Type::Path(path) if path.path.is_ident("str") => true,
        _ => input.type_params().any(|param| {
            input.declares(param, quote!(?Sized))
                && generic_parts(input, ty).iter().any(|part| is_param(part, param))
        }),
    }
}

/// Calls are fully qualified, so that an inherent method of the same name cannot take their place.
fn trace_method(
    input: &Input<'_>,
    trait_name: &str,
    method: &str,
    extra_checks: TokenStream,
) -> TokenStream {
    let tracer = Ident::new("tracer", Span::mixed_site());
    let static_checks = checks::skipped_fields_are_static(input);
    let calls = for_each_traced_field(input, |field, value| {
        let (ty, span) = (field.ty, field.span());
        let (trait_name, method) = (Ident::new(trait_name, span), Ident::new(method, span));
        quote_spanned!(span=> <#ty as ::mmgc::#trait_name>::#method(#value, #tracer);)
    });
    let method = format_ident!("{method}");
    quote! {
        #[inline]
        fn #method(&self, #tracer: &mut ::mmgc::Tracer<'_>) {
            #static_checks
            #extra_checks
            #calls
        }
    }
}

/// A `match` on `self` that runs `statement` on a reference to each field that is not skipped.
fn for_each_traced_field(
    input: &Input<'_>,
    statement: impl Fn(&Field<'_>, &Ident) -> TokenStream,
) -> TokenStream {
    let arms = input.variants.iter().map(|variant| {
        let (mut pattern, mut body) = (quote!(), quote!());
        for (index, field) in variant.fields.iter().enumerate() {
            let member = &field.member;
            if field.skip {
                pattern.extend(quote!(#member: _,));
            } else {
                let value = format_ident!("__field{index}", span = field.span());
                pattern.extend(quote!(#member: ref #value,));
                body.extend(statement(field, &value));
            }
        }
        let name = variant.name.iter();
        quote!(Self #(::#name)* { #pattern } => { #body })
    });
    quote!(match *self { #(#arms)* })
}

fn implement(input: &Input<'_>, path: &TokenStream, items: TokenStream) -> TokenStream {
    let name = input.name;
    let (impl_generics, type_generics, _) = input.generics.split_for_impl();
    let bounds = bounds(input, path);
    quote! {
        #[automatically_derived]
        unsafe impl #impl_generics #path for #name #type_generics where #bounds {
            #items
        }
    }
}

/// The predicates under which the type implements the trait at `path`, each with its comma.
///
/// Bounds go on parameters rather than on field types, which would be circular in a recursive type.
/// They only have to be enough: the compiler checks each field's call against them.
pub fn bounds(input: &Input<'_>, path: &TokenStream) -> TokenStream {
    let declared = input.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let skipped = input.type_params().filter(|param| input.skips(param));
    let traced = input.fields().filter(|field| !field.skip).flat_map(|field| {
        generic_parts(input, field.ty).into_iter().map(|part| {
            // A root's containers hold `Trace` values; only a whole field can be a mere `GcRoot`.
            let is_whole_field = std::ptr::eq(part, field.ty);
            if is_whole_field { quote!(#part: #path) } else { quote!(#part: ::mmgc::Trace) }
        })
    });
    quote!(#(#declared,)* #(#skipped: 'static,)* #(#traced,)*)
}

/// The type parameters, and the types computed from them, whose values `ty` may contain.
fn generic_parts<'a>(input: &Input<'_>, ty: &'a Type) -> Vec<&'a Type> {
    let mut finder = GenericParts { params: input.type_params().collect(), found: Vec::new() };
    finder.visit_type(ty);
    finder.found
}

/// Types that are `Trace` whatever they refer to, which may be a `Str` or a trait object.
const POINTERS: [&str; 6] = ["Gc", "Weak", "Ephemeron", "WeakKeyMap", "WeakSet", "PhantomData"];

struct GenericParts<'p, 'a> {
    params: Vec<&'p Ident>,
    found: Vec<&'a Type>,
}

impl<'a> Visit<'a> for GenericParts<'_, 'a> {
    fn visit_type(&mut self, ty: &'a Type) {
        let is_generic = self.params.iter().any(|param| mentions(ty, param));
        match ty {
            _ if !is_generic => {}
            Type::FnPtr(_) | Type::Reference(_) => {}
            Type::Macro(_) => self.found.push(ty),
            Type::Path(syn::TypePath { qself, path, .. }) => {
                let (first, last) = (&path.segments[0], &path.segments[path.segments.len() - 1]);
                if qself.is_some() || self.params.contains(&&first.ident) {
                    self.found.push(ty);
                } else if last.ident == "WeakValueMap" {
                    // It holds its keys, and only points at its values.
                    first_type_argument(last).into_iter().for_each(|key| self.visit_type(key));
                } else if !POINTERS.iter().any(|name| last.ident == name) {
                    visit::visit_type(self, ty);
                }
            }
            _ => visit::visit_type(self, ty),
        }
    }
}

fn first_type_argument(segment: &syn::PathSegment) -> Option<&Type> {
    let syn::PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    arguments.args.iter().find_map(|argument| match argument {
        syn::GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}
