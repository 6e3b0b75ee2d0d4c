//! The leading `[name, name = value, &mut name]` list.

use php2rs_ir::{Bound, Passing, TypeAtom};
use proc_macro::{Delimiter, TokenTree};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, Lit, Result, Token, Type};

pub(crate) struct Binding {
    name: Ident,
    ty: Option<Type>,
    value: Expr,
}

/// Removes the list from the front of `tokens`, if they have one.
pub(crate) fn take(tokens: &mut Vec<TokenTree>) -> Result<Vec<Binding>> {
    let list = match &tokens[..] {
        // This is PHP's own destructuring.
        [_, TokenTree::Punct(next), ..] if *next == '=' => return Ok(Vec::new()),
        [TokenTree::Group(list), ..] if list.delimiter() == Delimiter::Bracket => list.stream(),
        _ => return Ok(Vec::new()),
    };
    tokens.remove(0);
    let bindings = Vec::from_iter(Punctuated::<Binding, Token![,]>::parse_terminated.parse(list)?);
    for (index, Binding { name, .. }) in bindings.iter().enumerate() {
        let text = name.unraw().to_string();
        if !Bound::allows(text.as_bytes()) {
            return Err(Error::new(name.span(), format!("${text} belongs to PHP, and cannot be bound")));
        } else if bindings[..index].iter().any(|earlier| earlier.name.unraw() == text) {
            return Err(Error::new(name.span(), format!("${text} is bound twice")));
        }
    }
    Ok(bindings)
}

impl Parse for Binding {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let borrow = if input.peek(Token![&]) {
            Some((input.parse::<Token![&]>()?, input.parse::<Token![mut]>()?))
        } else {
            None
        };
        let name = Ident::parse_any(input)
            .map_err(|error| Error::new(error.span(), "expected `name`, `name = value` or `&mut name`, with no `$`"))?;
        if let Some((and, mutable)) = borrow {
            return Ok(Self { value: syn::parse_quote!(#and #mutable #name), ty: None, name });
        }
        let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self { value: value.unwrap_or_else(|| syn::parse_quote!(#name)), ty, name })
    }
}

impl Binding {
    pub(crate) fn to_bound(&self) -> Bound {
        let name = self.name.unraw().to_string().into_bytes().into();
        match self.is_mutable() {
            true => Bound { name, passing: Passing::ByReference, ty: None },
            false => Bound {
                name,
                passing: Passing::ByValue,
                ty: self.ty.as_ref().map_or_else(|| of_value(&self.value), of_type),
            },
        }
    }

    fn is_mutable(&self) -> bool {
        matches!(bare(&self.value), Expr::Reference(borrow) if borrow.mutability.is_some())
    }

    /// The expression that makes a `php2rs::Binding`.
    pub(crate) fn to_argument(&self) -> TokenStream {
        // The expansion's hygiene keeps lints away, and the location puts type errors at the value.
        let (value, span) = (&self.value, proc_macro2::Span::call_site().located_at(self.value.span()));
        let borrowed = match (&self.ty, bare(value)) {
            (None, _) if self.is_mutable() => return quote_spanned!(span=> ::php2rs::Binding::mutable(#value)),
            (Some(ty), _) if self.is_mutable() => {
                return quote_spanned!(span=> ::php2rs::Binding::mutable(::core::convert::identity::<#ty>(#value)));
            }
            (Some(ty), _) => quote!(::core::convert::identity::<&#ty>(&(#value))),
            (None, Expr::Closure(_)) => quote_spanned!(span=> &::core::cell::RefCell::new(#value)),
            (None, _) => quote_spanned!(span=> &(#value)),
        };
        quote_spanned!(span=> ::php2rs::Binding::of(#borrowed))
    }
}

/// The expression within parentheses, and within the invisible ones of a `macro_rules!` fragment.
fn bare(value: &Expr) -> &Expr {
    match value {
        Expr::Group(group) => bare(&group.expr),
        Expr::Paren(paren) => bare(&paren.expr),
        _ => value,
    }
}

fn of_value(value: &Expr) -> Option<TypeAtom> {
    match bare(value) {
        Expr::Cast(cast) => of_type(&cast.ty),
        Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Neg(_)) => of_value(&unary.expr),
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(int) if int.suffix().starts_with('f') => Some(TypeAtom::Float),
            Lit::Int(_) => Some(TypeAtom::Int),
            Lit::Float(_) => Some(TypeAtom::Float),
            Lit::Bool(_) => Some(TypeAtom::Bool),
            Lit::Str(_) => Some(TypeAtom::String),
            _ => None,
        },
        _ => None,
    }
}

fn of_type(ty: &Type) -> Option<TypeAtom> {
    match ty {
        Type::Group(group) => of_type(&group.elem),
        Type::Reference(borrow) => of_type(&borrow.elem),
        Type::Path(path) => match path.path.get_ident()?.to_string().as_str() {
            "i8" | "i16" | "i32" | "i64" | "i128" | "isize" | "u8" | "u16" | "u32" | "u64" | "u128" | "usize" => {
                Some(TypeAtom::Int)
            }
            "f32" | "f64" => Some(TypeAtom::Float),
            "bool" => Some(TypeAtom::Bool),
            "str" | "String" => Some(TypeAtom::String),
            _ => None,
        },
        _ => None,
    }
}
