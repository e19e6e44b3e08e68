//! The fields of a struct or of a variant, as nested pairs.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, Fields};

/// Pieces of code for one list of fields. `whole` and `pairs` serve as patterns and as expressions.
pub struct Shape {
    /// Declares a name for the pairs' type.
    pub alias: TokenStream,
    /// That type, with `'static` for the fields' lifetime.
    pub datum: TokenStream,
    /// Such as `Order { id: field_0, cents: field_1 }`.
    pub whole: TokenStream,
    /// Such as `(field_0, field_1)`.
    pub pairs: TokenStream,
}

impl Shape {
    /// `path` names the struct or the variant, and `number` keeps the variants' aliases apart.
    pub fn new(input: &DeriveInput, path: TokenStream, fields: &Fields, number: usize) -> Self {
        let members = fields.members();
        let variables: Vec<_> = (0..fields.len())
            .map(|index| format_ident!("field_{index}"))
            .collect();
        let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
        let pair_type = nested(&types);

        let name = format_ident!("DatumFields{number}");
        let generics = &input.generics;
        let lifetime = generics.lifetimes().next().map(|_| quote!(<'static>));
        Self {
            alias: quote!(type #name #generics = #pair_type;),
            datum: quote!(#name #lifetime),
            whole: quote!(#path { #(#members: #variables),* }),
            pairs: nested(&variables),
        }
    }
}

fn nested(items: &[impl ToTokens]) -> TokenStream {
    match items {
        [] => quote!(()),
        [only] => quote!(#only),
        [first, rest @ ..] => {
            let rest = nested(rest);
            quote!((#first, #rest))
        }
    }
}
