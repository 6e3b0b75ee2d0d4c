//! The crate root of an executable: its programs, the files that each carries, and `main`.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use php2rs_analysis::{Effort, Reach, reach};
use php2rs_ir::{ForeachRef, Options, Ticks};

use crate::module::{self, Part};
use crate::pool::number;

/// One entry script.
pub struct Program {
    /// Selects it in an executable that holds several.
    pub name: String,
    /// Its first file is the entry.
    pub part: Part,
    pub files: Vec<Carried>,
    pub options: Options,
    pub ini: Vec<(String, String)>,
    /// With this, the executable is a server for the files below it.
    pub web_root: Option<Vec<u8>>,
}

/// One path of a program's snapshot.
pub struct Carried {
    pub path: Vec<u8>,
    pub kind: CarriedKind,
}

pub enum CarriedKind {
    File {
        script: Option<ScriptPlace>,
        /// The file that holds its bytes, from the folder of the Rust source.
        resource: Option<String>,
        size: u64,
    },
    Link(Vec<u8>),
}

/// Where a compiled file is.
#[derive(Clone)]
pub struct ScriptPlace {
    /// The crate or module, unless it is the program's own part.
    pub part: Option<String>,
    /// Among the part's files, and then its refused ones.
    pub index: usize,
}

fn lints() -> TokenStream {
    quote!(#![allow(warnings, arithmetic_overflow, unconditional_panic, long_running_const_eval)])
}

/// A part as a crate of its own.
pub fn emit_part(part: &Part, effort: Effort) -> TokenStream {
    let (lints, (contents, _)) = (lints(), module::emit(part, effort));
    quote!(#lints #contents)
}

/// The `main.rs` of an executable that runs `programs`. The parts that are not among `modules` are crates, and so are
/// `extension_1` to `extension_N`.
pub fn emit(programs: &[Program], modules: &[(String, Part)], extension_count: usize, effort: Effort) -> TokenStream {
    let crates = (1..=extension_count).map(|number| format_ident!("extension_{number}"));
    let names: Vec<_> = (1..=programs.len()).map(|number| format_ident!("program_{number}")).collect();
    let main = match programs {
        [Program { web_root: Some(root), options, .. }] => {
            let (start, root) = (install_interpreter(options), snapshot_path(root));
            quote!(#start php2rs::server::main(&[php2rs::EXTENSIONS, &[#(&#crates::EXTENSION),*]].concat(), &program_1::PROGRAM, #root))
        }
        _ => quote!(php2rs::command_line::main(&[#(&#crates::EXTENSION),*], &[#(&#names::PROGRAM),*])),
    };
    let programs = programs.iter().map(|each| program(each, effort));
    let import = (!modules.is_empty()).then(|| {
        quote!(
            use crate::*;
        )
    });
    let modules = modules.iter().map(|(name, part)| {
        let (name, (contents, _)) = (format_ident!("{name}"), module::emit(part, effort));
        quote!(mod #name { #contents })
    });
    let lints = lints();
    quote! {
        #lints

        #(mod #names { #import #programs })*
        #(#modules)*

        #[global_allocator]
        static ALLOCATOR: php2rs::Allocator = php2rs::Allocator;

        fn main() -> std::process::ExitCode {
            #main
        }
    }
}

fn program(program: &Program, effort: Effort) -> TokenStream {
    let (contents, is_open) = module::emit(&program.part, effort);
    let start = is_open.then(|| install_interpreter(&program.options));
    let (name, files) = (&program.name, program.files.iter().map(entry));
    let ini = program.ini.iter().map(|(name, value)| quote!((#name, #value)));
    let extensions = match reach(&program.part.unit) {
        Reach::All => quote!(php2rs::EXTENSIONS),
        Reach::Only(names) => quote!(&php2rs::extensions_reaching(&[#(#names),*])),
    };
    quote! {
        #contents
        pub static PROGRAM: Program = Program {
            name: #name,
            ini: &[#(#ini),*],
            files: &[#(#files),*],
            extensions: #extensions,
            run: || { #start SCRIPTS[0].run() },
        };
    }
}

fn install_interpreter(options: &Options) -> TokenStream {
    let (ticks, unwraps) = (options.ticks == Ticks::Php5, options.foreach_ref == ForeachRef::Unwrap);
    quote!(php2rs::eval::install(#ticks, #unwraps);)
}

fn snapshot_path(path: &[u8]) -> Literal {
    Literal::byte_string(path.strip_prefix(module::BESIDE_EXECUTABLE).unwrap_or(path))
}

fn entry(Carried { path, kind }: &Carried) -> TokenStream {
    let path = snapshot_path(path);
    match kind {
        CarriedKind::Link(target) => {
            let target = snapshot_path(target);
            quote!(embedded::Entry::link(#path, #target))
        }
        CarriedKind::File { script, resource, size } => {
            let script = script.as_ref().map_or(quote!(None), |ScriptPlace { part, index }| {
                let (part, index) = (part.iter().map(|part| format_ident!("{part}")), number(*index));
                quote!(Some(&#(#part::)*SCRIPTS[#index]))
            });
            let (resource, size) =
                (resource.as_ref().map_or(quote!(None), |it| quote!(Some(include_bytes!(#it)))), number(*size));
            quote!(embedded::Entry::file(#path, #script, #resource, #size))
        }
    }
}
