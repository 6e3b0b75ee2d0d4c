//! A block of `php!` as the contents of a Rust module.

use php2rs_analysis::{Effort, analyse};
use php2rs_ir::{Block, FunctionId, Stmt, StmtKind, Unit};
use proc_macro2::TokenStream;
use quote::quote;

use crate::module::Module;

/// Items of which the static `BLOCK` is public. `path` is what `__FILE__` gives, and `identity` tells this block's
/// anonymous classes from those of another on the same line.
pub fn emit_block(block: &Block, path: &[u8], identity: u64) -> TokenStream {
    let analysis = analyse(&block.unit, Effort::Full);
    let mut module = Module::new(&analysis, &[[path, format!("#{identity:x}").as_bytes()].concat()]);
    let contents = module.contents(&[path.to_vec()], &[], &[]);
    let versions: Vec<_> = block.versions.iter().map(|&id| module.function_reference(id)).collect();
    let shared = module.pool.items;
    quote! {
        use ::php2rs::generated::*;

        #contents
        pub(super) static BLOCK: script::Block = script::Block::new(&SCRIPTS[0], &[#(#versions),*]);
        #shared
    }
}

/// The `code` of `stmt`, which runs once in a request if it is one of a block's own declarations.
pub(crate) fn declare_once(unit: &Unit, body: FunctionId, stmt: &Stmt, code: TokenStream) -> TokenStream {
    let key = match &stmt.kind {
        _ if !unit.is_block_body(body) => return code,
        StmtKind::DeclareFunction(id) => format!("function {}", id.0),
        StmtKind::DeclareClass(id) => format!("class {}", id.0),
        StmtKind::DeclareConstant { name, .. } => format!("const {} on line {}", name.escape_ascii(), stmt.line),
        _ => return code,
    };
    quote!(if !script::is_declared(&FILES[0], #key) { #code script::note_declared(&FILES[0], #key); })
}
