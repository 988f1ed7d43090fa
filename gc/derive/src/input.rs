//! The annotated type, with its attributes parsed and its form checked.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, DeriveInput, Error, Generics, Ident, Member, Meta, Result, Token, Type,
};

use crate::tokens::mentions;

pub struct Input<'a> {
    pub name: &'a Ident,
    pub generics: &'a Generics,
    /// A struct counts as one variant with no name.
    pub variants: Vec<Variant<'a>>,
    pub owning: bool,
    pub finalize: bool,
    pub no_rebrand: bool,
}

pub struct Variant<'a> {
    pub name: Option<&'a Ident>,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub skip: bool,
}

impl<'a> Input<'a> {
    pub fn parse(item: &'a DeriveInput) -> Result<Self> {
        reject_packed(&item.attrs)?;
        if let Some(second) = item.generics.lifetimes().nth(1) {
            let message = "a traced type has at most one lifetime parameter: the heap's brand";
            return Err(Error::new_spanned(second, message));
        }
        let [owning, finalize, no_rebrand] =
            flags(&item.attrs, "a type", ["owning", "finalize", "no_rebrand"])?;
        let variants = variants(&item.data)?;
        Ok(Self {
            name: &item.ident,
            generics: &item.generics,
            variants,
            owning,
            finalize,
            no_rebrand,
        })
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    pub fn type_params(&self) -> impl Iterator<Item = &'a Ident> {
        self.generics.type_params().map(|param| &param.ident)
    }

    /// Whether a skipped field mentions `param`, which must then be `'static`.
    pub fn skips(&self, param: &Ident) -> bool {
        self.fields().any(|field| field.skip && mentions(field.ty, param))
    }

    /// Every bound that the type declares, in its parameter list or its `where` clause.
    pub fn predicates(&self) -> Vec<TokenStream> {
        let lifetimes = self.generics.lifetimes().map(|param| {
            let (lifetime, bounds) = (&param.lifetime, &param.bounds);
            quote!(#lifetime: #bounds)
        });
        let types = self.generics.type_params().map(|param| {
            let (name, bounds) = (&param.ident, &param.bounds);
            quote!(#name: #bounds)
        });
        let clause = self.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        lifetimes.chain(types).chain(clause.map(ToTokens::to_token_stream)).collect()
    }

    /// Whether some bound declared on `param` is written as `bound`.
    pub fn declares(&self, param: &Ident, bound: TokenStream) -> bool {
        let inline = self.generics.type_params().filter(|p| p.ident == *param).map(|p| &p.bounds);
        let clause = self.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let clause = clause.filter_map(|predicate| match predicate {
            syn::WherePredicate::Type(p) if is_param(&p.bounded_ty, param) => Some(&p.bounds),
            _ => None,
        });
        let bound = bound.to_string();
        inline.chain(clause).flatten().any(|each| each.to_token_stream().to_string() == bound)
    }
}

impl<'a> Variant<'a> {
    fn parse(name: Option<&'a Ident>, fields: &'a syn::Fields) -> Result<Self> {
        let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
            let [skip] = flags(&field.attrs, "a field", ["skip"])?;
            Ok(Field { member, ty: &field.ty, skip })
        });
        Ok(Self { name, fields: fields.collect::<Result<_>>()? })
    }
}

impl Field<'_> {
    /// Errors in code with this span point at the field, and lints still see it as generated.
    pub fn span(&self) -> Span {
        Span::call_site().located_at(self.ty.span())
    }
}

pub fn is_param(ty: &Type, param: &Ident) -> bool {
    *param == ty.to_token_stream().to_string()
}

fn variants(data: &Data) -> Result<Vec<Variant<'_>>> {
    match data {
        Data::Struct(data) => Ok(vec![Variant::parse(None, &data.fields)?]),
        Data::Enum(data) => (data.variants.iter())
            .map(|variant| {
                if let Some(attribute) = named(&variant.attrs, "trace").next() {
                    let message = "`#[trace]` does not apply to a variant: mark each field to skip";
                    return Err(Error::new_spanned(attribute, message));
                }
                Variant::parse(Some(&variant.ident), &variant.fields)
            })
            .collect(),
        Data::Union(data) => {
            let message = "a union cannot be traced, because nothing says which field it holds";
            Err(Error::new_spanned(data.union_token, message))
        }
    }
}

fn named<'a>(attrs: &'a [Attribute], name: &'a str) -> impl Iterator<Item = &'a Attribute> {
    attrs.iter().filter(move |attribute| attribute.path().is_ident(name))
}

/// Which of `known` the `#[trace(..)]` attributes on `place` set.
fn flags<const N: usize>(attrs: &[Attribute], place: &str, known: [&str; N]) -> Result<[bool; N]> {
    let mut set = [false; N];
    for attribute in named(attrs, "trace") {
        attribute.parse_nested_meta(|meta| {
            let index =
                known.iter().position(|flag| meta.path.is_ident(flag)).ok_or_else(|| {
                    meta.error(format!("on {place}, `#[trace]` takes `{}`", known.join("` or `")))
                })?;
            set[index] = true;
            Ok(())
        })?;
    }
    Ok(set)
}

fn reject_packed(attrs: &[Attribute]) -> Result<()> {
    for attribute in named(attrs, "repr") {
        let hints = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?;
        if let Some(packed) = hints.iter().find(|hint| hint.path().is_ident("packed")) {
            let message = "a packed struct cannot be traced, because its fields may be unaligned";
            return Err(Error::new_spanned(packed, message));
        }
    }
    Ok(())
}
