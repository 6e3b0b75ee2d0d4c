//! The `name = value` lists in attributes.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Expr, ExprLit, Ident, Lit, LitStr, Result, Token};

pub(crate) struct Options(Vec<(Ident, Option<Expr>)>);

impl Options {
    pub(crate) fn parse(tokens: TokenStream, known: &[&str]) -> Result<Self> {
        let option = |input: ParseStream<'_>| {
            let name = Ident::parse_any(input)?;
            Ok((name, input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?))
        };
        let options = (|input: ParseStream<'_>| input.parse_terminated(option, Token![,])).parse2(tokens)?;
        match options.iter().find(|(name, _)| !known.iter().any(|known| name == known)) {
            Some((name, _)) => {
                Err(Error::new(name.span(), format!("unknown option; expected one of: {}", known.join(", "))))
            }
            None => Ok(Self(options.into_iter().collect())),
        }
    }

    /// Takes the options of a member's `#[php(...)]`.
    pub(crate) fn take(attributes: &mut Vec<Attribute>, known: &[&str]) -> Result<Self> {
        Self::parse(take_attribute(attributes, "php")?.unwrap_or_default(), known)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(given, _)| given == name)
    }

    pub(crate) fn expr(&self, name: &str) -> Option<&Expr> {
        self.0.iter().find(|(given, _)| given == name)?.1.as_ref()
    }

    pub(crate) fn texts(&self, name: &str) -> Result<Vec<LitStr>> {
        let text = |(name, value): &(Ident, Option<Expr>)| match value {
            Some(Expr::Lit(ExprLit { lit: Lit::Str(text), .. })) => Ok(text.clone()),
            _ => Err(Error::new(name.span(), format!("expected `{name} = \"...\"`"))),
        };
        self.0.iter().filter(|(given, _)| given == name).map(text).collect()
    }

    pub(crate) fn text(&self, name: &str) -> Result<Option<LitStr>> {
        Ok(self.texts(name)?.pop())
    }

    /// The runtime's flags for those of `names` that are given.
    pub(crate) fn flags(&self, names: &[&str]) -> Vec<Ident> {
        names.iter().filter(|name| self.has(name)).map(|name| format_ident!("{}", name.to_uppercase())).collect()
    }

    /// The `Annotations` for `deprecated`, `since` and `attribute`.
    pub(crate) fn annotations(&self) -> Result<TokenStream> {
        let attributes = self.attributes()?;
        Ok(quote!(&php2rs::Annotations { doc_comment: None, attributes: &[#(#attributes),*] }))
    }

    pub(crate) fn attributes(&self) -> Result<Vec<TokenStream>> {
        let attribute = |name: &str, arguments: TokenStream| quote!(php2rs::AttributeDecl { name: php2rs::literal!(#name), arguments: &[#arguments], line: 0 });
        let mut attributes: Vec<_> =
            self.texts("attribute")?.iter().map(|name| attribute(&name.value(), quote!())).collect();
        if let Some(since) = self.text("since")? {
            let arguments = [("since", Some(since)), ("message", self.text("deprecated")?)].into_iter().filter_map(
                |(name, text)| {
                    text.map(|text| {
                        quote!((Some(php2rs::literal!(#name)), php2rs::Initializer::Str(php2rs::literal!(#text))),)
                    })
                },
            );
            attributes.push(attribute("Deprecated", arguments.collect()));
        }
        if let Some(text) = self.text("no_discard")? {
            let message =
                quote!((Some(php2rs::literal!("message")), php2rs::Initializer::Str(php2rs::literal!(#text))));
            attributes.push(attribute("NoDiscard", message));
        }
        Ok(attributes)
    }
}

/// Removes `#[name]` or `#[name(...)]`, and gives its arguments.
pub(crate) fn take_attribute(attributes: &mut Vec<Attribute>, name: &str) -> Result<Option<TokenStream>> {
    let Some(index) = attributes.iter().position(|attribute| attribute.path().is_ident(name)) else { return Ok(None) };
    Ok(Some(match attributes.remove(index).meta {
        syn::Meta::Path(_) => TokenStream::new(),
        meta => meta.require_list()?.tokens.clone(),
    }))
}
