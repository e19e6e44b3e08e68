//! `#[derive(Datum)]`. Use it through the `mr` crate, which documents it.
//!
//! The derive knows nothing about bytes. It turns the fields `a, b, c` into the nested pair
//! `(a, (b, c))`, which `mr` can already store, sort and print. A variant of an enum becomes the
//! pair of its number and its fields.

mod shape;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DataEnum, DeriveInput, Error, Result, parse_macro_input};

use shape::Shape;

/// A variant's number is stored as an `i8` that is not negative.
const MAX_VARIANTS: usize = 128;

/// What differs between a struct and an enum.
struct Conversion {
    aliases: TokenStream,
    kind: TokenStream,
    /// For each shape that a value can have, its pattern, its pairs and their type.
    cases: Vec<Case>,
    decode: TokenStream,
}

/// One shape of a value, and the nested pairs that stand for it.
struct Case {
    whole: TokenStream,
    pairs: TokenStream,
    datum: TokenStream,
}

/// Code that passes a value on, as its pairs, to a method of their type.
fn delegate(cases: &[Case], method: TokenStream, more_arguments: TokenStream) -> TokenStream {
    let mut arms = Vec::new();
    for Case {
        whole,
        pairs,
        datum,
    } in cases
    {
        arms.push(quote!(#whole => <#datum as ::mr::Datum>::#method(#pairs, #more_arguments)));
    }
    quote!(match value { #(#arms),* })
}

/// Makes a struct or an enum a key or a value.
#[proc_macro_derive(Datum, attributes(datum))]
pub fn derive_datum(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let code = expand(&input).unwrap_or_else(Error::into_compile_error);
    code.into()
}

fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let borrows = input.generics.lifetimes().count() == 1;
    if input.generics.params.len() > usize::from(borrows) {
        let message = "a key or value may have one lifetime, and no other parameter";
        return Err(Error::new_spanned(&input.generics, message));
    }
    let mut named = quote!(#name);
    let mut lent = quote!(#name);
    if borrows {
        named = quote!(#name<'static>);
        lent = quote!(#name<'lent>);
    }
    let Conversion {
        aliases,
        kind,
        cases,
        decode,
    } = match &input.data {
        Data::Struct(data) => of_struct(Shape::new(input, quote!(#name), &data.fields, 0)),
        Data::Enum(data) => of_enum(input, data)?,
        Data::Union(_) => return Err(Error::new_spanned(name, "a union cannot be a key or value")),
    };

    let is_fixed = is_fixed(input)?;
    if is_fixed && borrows {
        let message = "a type that borrows cannot be fixed";
        return Err(Error::new_spanned(&input.generics, message));
    }
    let encode = delegate(&cases, quote!(encode), quote!(take));
    let put = delegate(&cases, quote!(put), quote!(out));
    let serialised_size = delegate(&cases, quote!(serialised_size), quote!());
    let holding = holding(is_fixed);
    let fixed = is_fixed.then(|| quote!(impl ::mr::Fixed for #name {}));
    Ok(quote! {
        const _: () = {
            #aliases
            #fixed
            impl ::mr::Datum for #named {
                type Ref<'lent> = #lent;
                const KIND: ::mr::Kind = #kind;

                #[inline(always)]
                fn encode<Taken>(value: Self::Ref<'_>, take: impl FnOnce(&[u8]) -> Taken) -> Taken {
                    #encode
                }

                #[inline(always)]
                fn put(value: Self::Ref<'_>, out: &mut ::std::vec::Vec<u8>) {
                    #put
                }

                #[inline(always)]
                fn serialised_size(value: Self::Ref<'_>) -> usize {
                    #serialised_size
                }

                #[inline(always)]
                fn decode(payload: &[u8]) -> Self::Ref<'_> {
                    #decode
                }

                #holding
            }
        };
    })
}

/// Whether the type has `#[datum(fixed)]`.
fn is_fixed(input: &DeriveInput) -> Result<bool> {
    let mut is_fixed = false;
    for attribute in &input.attrs {
        if attribute.path().is_ident("datum") {
            attribute.parse_nested_meta(|option| {
                if !option.path.is_ident("fixed") {
                    return Err(option.error("the only option is `fixed`"));
                }
                is_fixed = true;
                Ok(())
            })?;
        }
    }
    Ok(is_fixed)
}

/// The items that a fold uses to keep a value.
fn holding(is_fixed: bool) -> TokenStream {
    if is_fixed {
        return quote! {
            type Held = Self;
            fn hold(value: Self) -> Self { value }
            fn release<'lent>(held: Self) -> Self::Ref<'lent> { held }
        };
    }
    quote! {
        type Held = ();
        fn hold(_: Self::Ref<'_>) {}
        fn release<'lent>((): ()) -> Self::Ref<'lent> { unreachable!("only a fixed type is held") }
    }
}

fn of_struct(shape: Shape) -> Conversion {
    let Shape {
        alias,
        datum,
        whole,
        pairs,
    } = shape;
    Conversion {
        aliases: alias,
        kind: quote!(<#datum as ::mr::Datum>::KIND),
        decode: quote! {
            let #pairs = <#datum as ::mr::Datum>::decode(payload);
            #whole
        },
        cases: vec![Case {
            whole,
            pairs,
            datum,
        }],
    }
}

fn of_enum(input: &DeriveInput, data: &DataEnum) -> Result<Conversion> {
    let name = &input.ident;
    if !(1..=MAX_VARIANTS).contains(&data.variants.len()) {
        let message = format!("a key or value needs 1 to {MAX_VARIANTS} variants");
        return Err(Error::new_spanned(name, message));
    }
    let mut aliases = Vec::new();
    let mut variants = Vec::new();
    let mut cases = Vec::new();
    let mut decodings = Vec::new();
    for (number, variant) in data.variants.iter().enumerate() {
        if let Some((_, discriminant)) = &variant.discriminant {
            let message = "variants sort in the order of their declaration, so they take no number";
            return Err(Error::new_spanned(discriminant, message));
        }
        let variant_name = &variant.ident;
        let Shape {
            alias,
            datum,
            whole,
            pairs,
        } = Shape::new(input, quote!(#name::#variant_name), &variant.fields, number);
        let tag = number as i8;
        aliases.push(alias);
        variants.push(quote! {
            ::mr::Variant { name: stringify!(#variant_name), fields: <#datum as ::mr::Datum>::KIND }
        });
        cases.push(Case {
            whole: whole.clone(),
            pairs: quote!((#tag, #pairs)),
            datum: quote!((i8, #datum)),
        });
        decodings.push(quote! {
            #tag => {
                let #pairs = <#datum as ::mr::Datum>::decode(fields);
                #whole
            }
        });
    }
    Ok(Conversion {
        aliases: quote!(#(#aliases)*),
        kind: quote!(::mr::Kind::Choice(&[#(#variants),*])),
        cases,
        decode: quote! {
            let (tag, fields) = payload.split_at(1);
            match <i8 as ::mr::Datum>::decode(tag) {
                #(#decodings)*
                _ => unreachable!("these bytes were not made from this enum"),
            }
        },
    })
}
