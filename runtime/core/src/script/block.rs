//! PHP code within a Rust program, which may run many times in a request.

use std::ptr;

use rustc_hash::FxHashSet;

use super::Script;
use crate::{Callee, File, FunctionDecl, Memo, Result, Value, request_local};

pub struct Block {
    script: &'static Script,
    /// The body for each set of argument types, from the narrowest to the widest.
    versions: &'static [&'static FunctionDecl],
    is_loaded: Memo,
}

impl Block {
    pub const fn new(script: &'static Script, versions: &'static [&'static FunctionDecl]) -> Self {
        Self { script, versions, is_loaded: Memo::new() }
    }

    /// Runs the body with one argument for each bound variable. The first run in a request makes the declarations.
    #[inline]
    pub fn run(&self, arguments: &mut [Value]) -> Result<Value> {
        if self.is_loaded.get().is_none() {
            self.is_loaded.set(Value::TRUE);
            self.script.load()?;
        }
        let fits = |version: &&&FunctionDecl| {
            let mut pairs = version.parameters.iter().zip(&*arguments);
            pairs.all(|(parameter, argument)| parameter.is_by_reference() || parameter.ty.mask.has(argument.tag()))
        };
        let version = self.versions.iter().find(fits).expect("the last version takes the types that Rust passes");
        (version.entry)(&Callee::function(version), arguments)
    }
}

request_local! {
    static DECLARED: FxHashSet<(*const File, &'static str)>;
}

/// Whether this request has run the declaring statement that `key` names within a block.
pub fn is_declared(block: &'static File, key: &'static str) -> bool {
    DECLARED.with(|declared| declared.contains(&(ptr::from_ref(block), key)))
}

pub fn note_declared(block: &'static File, key: &'static str) {
    DECLARED.with(|declared| declared.insert((ptr::from_ref(block), key)));
}
