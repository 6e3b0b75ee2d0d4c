//! The constants and statics that a module's code shares, each written once.

use php2rs_ir::{ClassId, GlobalName};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use rustc_hash::FxHashMap;

use crate::names::Names;

#[derive(Default)]
pub(crate) struct Pool {
    pub(crate) names: Names,
    known: FxHashMap<(Option<ClassId>, &'static str, String), Ident>,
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
        suffix: &'static str,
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
        (hint, suffix): (&[u8], &'static str),
        ty: TokenStream,
        value: TokenStream,
    ) -> Ident {
        let define = || {
            let name = self.names.upper(hint, suffix);
            self.items.extend(quote!(#keyword #name: #ty = #value;));
            name
        };
        self.known.entry((scope, suffix, value.to_string())).or_insert_with(define).clone()
    }

    /// Equal strings are one pointer, which makes array keys quick to find.
    pub(crate) fn literal(&mut self, bytes: &[u8]) -> Ident {
        if let [byte] = *bytes {
            let byte = Literal::byte_character(byte);
            return self.item(quote!(const), bytes, "", quote!(Literal), quote!(Literal::byte(#byte)));
        }
        // The macro would be four items for rustc to check.
        let text = Literal::byte_string(bytes);
        self.item(quote!(const), bytes, "", quote!(Literal), quote!(Literal::new(&StaticStr::of(#text))))
    }

    pub(crate) fn class_site(&mut self, name: &[u8]) -> Ident {
        let literal = self.literal(name);
        self.item(quote!(static), unqualified(name), "_CLASS", quote!(ClassSite), quote!(ClassSite::new(#literal)))
    }

    /// The property, static property or constant `name`, for the code of one class or of none. `site` is that class's.
    pub(crate) fn property_site(&mut self, name: &[u8], site: Option<&Ident>, varies: bool) -> Ident {
        let (literal, site) = (self.literal(name), site.map_or(quote!(None), |site| quote!(Some(&#site))));
        let suffix = if varies { "_FREE_SITE" } else { "_SITE" };
        self.item(quote!(static), name, suffix, quote!(PropertySite), quote!(PropertySite::new(#literal, #site)))
    }

    pub(crate) fn method_site(&mut self, name: &[u8], scope: Option<ClassId>, is_static: bool) -> Ident {
        let (literal, suffix) = (self.literal(name), if is_static { "_STATIC" } else { "_METHOD" });
        self.item_for(scope, quote!(static), (name, suffix), quote!(MethodSite), quote!(MethodSite::new(#literal)))
    }

    pub(crate) fn function_site(&mut self, name: &GlobalName) -> Ident {
        let literal = self.literal(&name.name);
        let fallback =
            name.fallback.as_ref().map(|name| self.literal(name)).map_or(quote!(None), |it| quote!(Some(#it)));
        self.item(
            quote!(static),
            unqualified(&name.name),
            "_SITE",
            quote!(FunctionSite),
            quote!(FunctionSite::new(#literal, #fallback)),
        )
    }

    /// An array of literals, which is decoded once on each thread.
    pub(crate) fn array(&mut self, bytes: &[u8]) -> Ident {
        let bytes = Literal::byte_string(bytes);
        self.item(quote!(static), b"array", "_ONCE", quote!(Once), quote!(Once::array(#bytes)))
    }

    /// What may be seen depends on the scope, so each class has its own copy.
    pub(crate) fn class_constant(&mut self, class: &Ident, name: &[u8], scope: Option<ClassId>) -> Ident {
        let literal = self.literal(name);
        self.item_for(scope, quote!(static), (name, "_ONCE"), quote!(Once), quote!(Once::constant(&#class, #literal)))
    }
}

/// A name without its namespace, or the path in an anonymous class's.
pub(crate) fn unqualified(name: &[u8]) -> &[u8] {
    let visible = name.split(|&byte| byte == 0).next().unwrap_or(name);
    visible.rsplit(|&byte| byte == b'\\').next().unwrap_or(visible)
}
