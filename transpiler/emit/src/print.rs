//! Formats generated Rust for people.

use proc_macro2::TokenStream;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item};

/// # Panics
/// If the tokens are not a Rust file, which is a fault in the emitter.
pub fn print(tokens: TokenStream) -> String {
    let mut file: syn::File = syn::parse2(tokens).unwrap_or_else(|error| panic!("{error}"));
    Tidy.visit_file_mut(&mut file);
    prettyplease::unparse(&file).replace(&format!("    {BLANK_LINE}!();"), "")
}

/// A macro that stands for an empty line, which a syntax tree cannot hold. No literal can be mistaken for it, since the
/// emitter escapes every character that is not ASCII.
const BLANK_LINE: &str = "blank_line_ø";

struct Tidy;

impl VisitMut for Tidy {
    /// The emitter wraps every operation in parentheses, and the printer puts back those that are needed.
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        while let Expr::Paren(paren) = expr {
            *expr = std::mem::replace(&mut *paren.expr, Expr::PLACEHOLDER);
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_item_mod_mut(&mut self, module: &mut syn::ItemMod) {
        visit_mut::visit_item_mod_mut(self, module);
        let blank = quote::format_ident!("{BLANK_LINE}");
        if let Some((_, items)) = &mut module.content {
            let mut follows_function = false;
            for item in std::mem::take(items) {
                let is_function = matches!(item, Item::Fn(_));
                if std::mem::replace(&mut follows_function, is_function) || is_function {
                    items.push(syn::parse_quote!(#blank!();));
                }
                items.push(item);
            }
        }
    }
}
