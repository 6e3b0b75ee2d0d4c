//! The constants and statics that a module's code shares, each written once.

use php2rs_ir::ClassId;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use rustc_hash::FxHashMap;

use crate::names::Names;

#[derive(Default)]
pub(crate) struct Pool {
    pub(crate) names: Names,
    known: FxHashMap<(Option<ClassId>, String), Ident>,
    pub(crate) items: TokenStream,
}

/// Bytes as a Rust literal in which they stay data.
pub(crate) fn bytes_literal(bytes: &[u8]) -> TokenStream {
    match str::from_utf8(bytes).ok().filter(|text| text.is_ascii()) {
        Some(text) => quote!(#text),
        None => {
            let bytes = Literal::byte_string(bytes);
            quote!(bytes #bytes)
        }
    }
}

pub(crate) fn number(number: impl TryInto<u64>) -> Literal {
    Literal::u64_unsuffixed(number.try_into().unwrap_or_default())
}

impl Pool {
    /// An item named after `hint`. `keyword` is `const` or `static`.
    pub(crate) fn item(
        &mut self,
        keyword: TokenStream,
        hint: &[u8],
        suffix: &str,
        ty: TokenStream,
        value: TokenStream,
    ) -> Ident {
        self.item_for(None, keyword, (hint, suffix), ty, value)
    }

    /// An item that only code in `scope` shares.
    fn item_for(
        &mut self,
        scope: Option<ClassId>,
        keyword: TokenStream,
        (hint, suffix): (&[u8], &str),
        ty: TokenStream,
        value: TokenStream,
    ) -> Ident {
        let define = || {
            let name = self.names.upper(hint, suffix);
            self.items.extend(quote!(#keyword #name: #ty = #value;));
            name
        };
        self.known.entry((scope, value.to_string())).or_insert_with(define).clone()
    }

    /// Equal strings are one pointer, which makes array keys quick to find.
    pub(crate) fn literal(&mut self, bytes: &[u8]) -> Ident {
        let text = bytes_literal(bytes);
        self.item(quote!(const), bytes, "", quote!(Literal), quote!(literal!(#text)))
    }

    pub(crate) fn class_site(&mut self, name: &[u8]) -> Ident {
        let literal = self.literal(name);
        self.item(quote!(static), unqualified(name), "_CLASS", quote!(ClassSite), quote!(ClassSite::new(#literal)))
    }

    /// A new cache for the property whose name is the constant `literal`.
    pub(crate) fn property_site(&mut self, literal: &TokenStream) -> Ident {
        let name = self.names.upper(literal.to_string().as_bytes(), "_SITE");
        self.items.extend(quote!(static #name: place::PropertySite = place::PropertySite::new(#literal);));
        name
    }

    /// A new cache for calls of the method `name`.
    pub(crate) fn method_site(&mut self, name: &[u8]) -> Ident {
        let (site, key, name) =
            (self.names.upper(name, "_METHOD"), self.literal(&name.to_ascii_lowercase()), self.literal(name));
        self.items.extend(quote!(static #site: MethodSite = MethodSite::new(#name, #key);));
        site
    }

    /// A value that `compute`, which gives a `Result<Value>`, makes once in each request.
    pub(crate) fn once(&mut self, hint: &[u8], scope: Option<ClassId>, compute: TokenStream) -> Ident {
        self.item_for(scope, quote!(static), (unqualified(hint), "_ONCE"), quote!(Once), quote!(Once::new(|| #compute)))
    }
}

/// A name without its namespace, or the path in an anonymous class's.
pub(crate) fn unqualified(name: &[u8]) -> &[u8] {
    let visible = name.split(|&byte| byte == 0).next().unwrap_or(name);
    visible.rsplit(|&byte| byte == b'\\').next().unwrap_or(visible)
}
