//! `#[php_function]` and `#[php_class]`. They only parse and expand: the rules live in the runtime.

mod class;
mod function;
mod options;
mod php;
mod signature;

use proc_macro::TokenStream;

/// Declares a PHP function, whose parameters, types and coercions come from the Rust signature.
///
/// A parameter takes `#[default(...)]`, `#[ty("PHP type")]`, `#[by_ref]` and `#[prefer_ref]`. The options are `name`,
/// `alias`, `returns`, `deprecated`, `since` and `shortcut`.
#[proc_macro_attribute]
pub fn php_function(options: TokenStream, item: TokenStream) -> TokenStream {
    function::expand(options.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Declares a PHP class from an `impl` block, whose functions become methods with camel-case names.
///
/// A method takes `&self` (the `native` state), `this: &Object`, or both. Any other is static, and may take
/// `class: Class`. One with no body is abstract. Constants and `property!(...)` lines declare the other members.
#[proc_macro_attribute]
pub fn php_class(options: TokenStream, item: TokenStream) -> TokenStream {
    class::expand(options.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
