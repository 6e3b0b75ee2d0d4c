//! PHP's types and default values, as attributes spell them.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, ExprLit, ExprUnary, Lit, LitStr};

const BUILTIN_TYPES: &[&str] = &[
    "null", "false", "true", "bool", "int", "float", "string", "array", "object", "callable", "iterable", "mixed",
    "void", "never", "static",
];

/// A constant `&ClassSite`.
pub(crate) fn site(name: &str) -> TokenStream {
    quote!({
        static SITE: php2rs::ClassSite = php2rs::ClassSite::new(php2rs::literal!(#name));
        &SITE
    })
}

/// A constant `TypeDecl`. The empty string says that no type is declared.
pub(crate) fn type_decl(text: &LitStr) -> TokenStream {
    let text = text.value().replace('?', "null|");
    if text.is_empty() {
        return quote!(php2rs::TypeDecl::NONE);
    }
    let (builtin, classes): (Vec<_>, Vec<_>) = text.split('|').partition(|part| BUILTIN_TYPES.contains(part));
    let builtin = builtin.iter().map(|part| format_ident!("{}", part.to_uppercase()));
    let classes = classes.into_iter().map(site);
    quote!(php2rs::TypeDecl { mask: php2rs::mask!(#(#builtin)*), classes: &[#(&[#classes]),*] })
}

/// A constant `Initializer`. Anything but a literal, `null`, `[]` or `NAME as f64` is an expression of `i64` constants.
pub(crate) fn initializer(value: &Expr, class: Option<&str>) -> TokenStream {
    let unsigned = if let Expr::Unary(ExprUnary { expr, .. }) = value { expr } else { value };
    let variant = match unsigned {
        Expr::Group(group) => return initializer(&group.expr, class),
        Expr::Lit(ExprLit { lit: Lit::Int(_), .. }) => quote!(Int(#value)),
        Expr::Lit(ExprLit { lit: Lit::Float(_), .. }) => quote!(Float(#value)),
        Expr::Lit(ExprLit { lit: Lit::Bool(_), .. }) => quote!(Bool(#value)),
        Expr::Lit(_) => quote!(Str(php2rs::literal!(#value))),
        Expr::Cast(syn::ExprCast { expr, .. }) => {
            let text = expr.to_token_stream().to_string();
            quote!(Named(&const { php2rs::Initializer::Float(#expr) }, #text))
        }
        Expr::Array(_) => quote!(EmptyArray),
        Expr::Path(path) if path.path.is_ident("null") => quote!(Null),
        _ => {
            let text = value
                .to_token_stream()
                .to_string()
                .replace('\n', " ")
                .replace(" :: ", "::")
                .replace("Self::", &format!("{}::", class.unwrap_or("self")));
            quote!(Named(&const { php2rs::Initializer::Int(#value) }, #text))
        }
    };
    quote!(php2rs::Initializer::#variant)
}
