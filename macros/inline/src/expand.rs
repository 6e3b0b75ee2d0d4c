//! A macro's input as a module of compiled PHP and the call that runs it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use proc_macro::TokenTree;
use proc_macro2::TokenStream;
use quote::quote;
use syn::Result;

use crate::bindings::{self, Binding};
use crate::source::Source;

type Read = fn(Vec<TokenTree>) -> Result<Source>;

pub(crate) fn expand(input: proc_macro::TokenStream, read: Read) -> proc_macro::TokenStream {
    compile(input, read).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn compile(input: proc_macro::TokenStream, read: Read) -> Result<TokenStream> {
    let mut tokens: Vec<_> = input.into_iter().collect();
    let bindings = bindings::take(&mut tokens)?;
    let source = read(tokens)?;
    let bound: Vec<_> = bindings.iter().map(Binding::to_bound).collect();
    let block = php2rs_ir::compile_block(&source.text, source.start, &bound).map_err(|error| source.refuse(&error))?;
    let path = source.path.as_os_str().as_encoded_bytes();
    let contents = php2rs_syntax::with_deep_stack(|| php2rs_emit::emit_block(&block, path, identity(&source)));

    // With nothing to infer it from, a statement such as `php! { echo 1; }?;` would have no type.
    let result = if block.has_result { quote!(_) } else { quote!(()) };
    let (count, arguments) = (bindings.len(), bindings.iter().map(Binding::to_argument));
    let dependency = source.dependency();
    Ok(quote! {{
        #[allow(warnings, unused, nonstandard_style, arithmetic_overflow, unconditional_panic, long_running_const_eval)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        mod __php2rs {
            #contents
            #dependency
        }
        ::php2rs::run_block::<#result, #count>(&__php2rs::BLOCK, [#(#arguments),*])
    }})
}

/// Differs for each expansion, even of one line of a `macro_rules!`.
fn identity(source: &Source) -> u64 {
    static EXPANSIONS: AtomicUsize = AtomicUsize::new(0);
    let mut hasher = DefaultHasher::new();
    (&source.text, std::env::var_os("CARGO_CRATE_NAME"), EXPANSIONS.fetch_add(1, Relaxed)).hash(&mut hasher);
    hasher.finish()
}
