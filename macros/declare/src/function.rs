//! `#[php_function]`. Beside the function goes a type of the same name, which implements `Builtin`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Ident, ItemFn, Result};

use crate::options::Options;
use crate::signature::Signature;

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let options =
        Options::parse(options, &["name", "alias", "returns", "deprecated", "since", "attribute", "shortcut"])?;
    let mut function: ItemFn = syn::parse2(item)?;
    let signature = Signature::take(&mut function.sig, None)?;
    let ident = &function.sig.ident;
    let name = options.text("name")?.map_or_else(|| ident.unraw().to_string(), |name| name.value());
    let has_parameters = !function.sig.inputs.is_empty();
    let aliases =
        options.texts("alias")?.into_iter().map(|alias| (Ident::new(&alias.value(), alias.span()), alias.value()));

    let (is_quiet, invoke) = (signature.is_quiet(), signature.invoke(quote!(#ident), &[]));
    // Only the binder reports a deprecation.
    let accepts = if options.has("since") { quote!(false) } else { signature.accepts() };
    let shortcut = options.expr("shortcut").map(|shortcut| {
        quote! {
            const HAS_SHORTCUT: bool = true;

            #[inline(always)]
            fn shortcut(arguments: &[php2rs::Value]) -> Option<php2rs::Value> {
                #shortcut(arguments)
            }
        }
    });
    let mut expansion =
        quote!(#[allow(non_snake_case, clippy::too_many_arguments, reason = "the parameters are PHP's")] #function);
    for (ident, name) in [(ident.clone(), name)].into_iter().chain(aliases) {
        let fields = signature.fields(&name, &options, quote!())?;
        expansion.extend(quote! {
            #[doc(hidden)]
            #[allow(non_camel_case_types, unreachable_pub, reason = "it is named after the function")]
            pub struct #ident {}

            #[allow(unused_variables, reason = "a function may have no parameter")]
            impl php2rs::Builtin for #ident {
                const DECL: &'static php2rs::FunctionDecl = {
                    static DECL: php2rs::FunctionDecl = php2rs::FunctionDecl {
                        #fields
                        builtin_entry: |_, arguments| <#ident as php2rs::Builtin>::invoke(arguments),
                        ..php2rs::FunctionDecl::DEFAULT
                    };
                    &DECL
                };
                const NAME: &'static str = #name;
                const QUIET: bool = #is_quiet;
                const HAS_PARAMETERS: bool = #has_parameters;

                #[inline(always)]
                fn accepts(arguments: &[php2rs::Value]) -> bool {
                    #accepts
                }

                #[inline(always)]
                fn invoke(arguments: &[php2rs::Value]) -> php2rs::Result<php2rs::Value> {
                    #invoke
                }

                #shortcut
            }
        });
    }
    Ok(expansion)
}
