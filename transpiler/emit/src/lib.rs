//! Writes the IR as Rust that calls the runtime. This crate does no I/O, and holds no rule of PHP that the runtime has.

mod block;
mod body;
mod code;
mod constant_array;
mod declare;
mod module;
mod names;
mod pool;
mod print;

pub use block::emit_block;
use php2rs_ir::{Diagnostic, Options, Unit};
pub use print::print;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// One entry script.
pub struct Program {
    /// Selects it in an executable that holds several.
    pub name: String,
    /// What `__FILE__` gives.
    pub path: Vec<u8>,
    /// A script that PHP refuses reports its error when it is run.
    pub source: Result<Unit, Diagnostic>,
    pub options: Options,
    pub ini: Vec<(String, String)>,
}

/// The `main.rs` of an executable that runs `programs`. It links the crates `extension_1` to `extension_N`.
pub fn emit(programs: &[Program], extension_count: usize) -> TokenStream {
    let crates = (1..=extension_count).map(|number| format_ident!("extension_{number}"));
    let extensions = match extension_count {
        0 => quote!(php2rs::EXTENSIONS),
        _ => quote!(&[php2rs::EXTENSIONS, &[#(&#crates::EXTENSION),*]].concat()),
    };
    let modules: Vec<_> = (1..=programs.len()).map(|number| format_ident!("program_{number}")).collect();
    let contents = programs.iter().map(module::emit);
    quote! {
        #![allow(warnings, arithmetic_overflow, unconditional_panic, long_running_const_eval)]

        #(mod #modules {
            use php2rs::generated::*;

            #contents
        })*

        #[global_allocator]
        static ALLOCATOR: php2rs::Allocator = php2rs::Allocator;

        fn main() -> std::process::ExitCode {
            php2rs::command_line::main(#extensions, &[#(#modules::PROGRAM),*])
        }
    }
}
