//! Finding and replacing generic parameters, on tokens so that macro arguments are covered too.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericParam, Generics, Lifetime};

/// Whether `code` uses the type or const parameter `param`, by name or through `Self`.
pub fn mentions(code: impl ToTokens, param: &Ident) -> bool {
    let mut found = false;
    rewrite(code.into_token_stream(), &mut |name, is_lifetime| {
        found |= !is_lifetime && (name == param || name == "Self");
        None
    });
    found
}

/// A type with other generic arguments than its own parameters.
pub struct Substitution<'a> {
    pub name: &'a Ident,
    pub generics: &'a Generics,
    pub brand: Lifetime,
    /// Each type parameter that changes, and what it becomes.
    pub types: Vec<(&'a Ident, Ident)>,
}

impl Substitution<'_> {
    /// What `Self` becomes, in a form that is valid in types and in expressions.
    pub fn self_type(&self) -> TokenStream {
        let arguments = self.generics.params.iter().map(|param| match param {
            GenericParam::Lifetime(_) => self.brand.to_token_stream(),
            GenericParam::Type(p) => self.renamed(&p.ident).unwrap_or(&p.ident).to_token_stream(),
            GenericParam::Const(p) => p.ident.to_token_stream(),
        });
        let name = self.name;
        quote!(#name::<#(#arguments),*>)
    }

    /// Rewrites `code`, which was written inside the type's declaration.
    pub fn apply(&self, code: impl ToTokens) -> TokenStream {
        rewrite(code.into_token_stream(), &mut |name, is_lifetime| {
            if is_lifetime {
                let is_brand = self.generics.lifetimes().any(|p| p.lifetime.ident == *name);
                is_brand.then(|| respan(self.brand.ident.clone(), name.span()))
            } else if name == "Self" {
                Some(self.self_type())
            } else {
                self.renamed(name).map(|new| respan(new.clone(), name.span()))
            }
        })
    }

    fn renamed(&self, param: &Ident) -> Option<&Ident> {
        self.types.iter().find(|(old, _)| *old == param).map(|(_, new)| new)
    }
}

fn respan(mut name: Ident, span: Span) -> TokenStream {
    name.set_span(span);
    name.into_token_stream()
}

/// Offers `replace` each name that could be a parameter, and says whether it is a lifetime's.
fn rewrite(
    code: TokenStream,
    replace: &mut impl FnMut(&Ident, bool) -> Option<TokenStream>,
) -> TokenStream {
    let trees: Vec<_> = code.into_iter().collect();
    let punct = |index: Option<usize>, expected| matches!(index.and_then(|i| trees.get(i)), Some(TokenTree::Punct(p)) if p.as_char() == expected);
    let mut output = TokenStream::new();
    for (index, tree) in trees.iter().enumerate() {
        let before = |distance, expected| punct(index.checked_sub(distance), expected);
        // `path::Name` and `Trait<Name = ..>` name items, even if a parameter is spelled the same.
        let is_item = (before(1, ':') && before(2, ':')) || punct(Some(index + 1), '=');
        let replacement = match tree {
            TokenTree::Ident(name) if !is_item => replace(name, before(1, '\'')),
            TokenTree::Group(group) => {
                let mut new = Group::new(group.delimiter(), rewrite(group.stream(), replace));
                new.set_span(group.span());
                Some(new.into_token_stream())
            }
            _ => None,
        };
        output.extend(replacement.unwrap_or_else(|| tree.to_token_stream()));
    }
    output
}
