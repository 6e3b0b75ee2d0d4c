//! Leaving out the functions and classes of the extensions that a program cannot reach.

use crate::{Extension, FORMS, Module, Result};

/// An extension with its name, hooks, constants and settings, which any run may show. The linker drops the rest.
///
/// `HAS_STANDARD` says whether the program can reach the functions of the standard extension.
pub(crate) struct Dormant<E, const HAS_STANDARD: bool> {
    pub(crate) extension: E,
    pub(crate) modules: &'static [Module],
}

/// How much of an extension is linked.
#[derive(Clone, Copy)]
pub(crate) struct Forms {
    /// In Rust.
    pub(crate) name: &'static str,
    pub(crate) whole: &'static dyn Extension,
    pub(crate) beside_standard: &'static dyn Extension,
    pub(crate) without_standard: &'static dyn Extension,
}

impl<E: Extension, const HAS_STANDARD: bool> Extension for Dormant<E, HAS_STANDARD> {
    fn name(&self) -> &'static str {
        self.extension.name()
    }

    fn is_whole(&self) -> bool {
        self.extension.is_whole()
    }

    fn modules(&self) -> &'static [Module] {
        self.modules
    }

    fn module_startup(&self) {
        self.extension.module_startup();
    }

    fn install_handlers(&self) {
        if HAS_STANDARD {
            self.extension.install_handlers();
        }
    }

    fn request_startup(&self) -> Result<()> {
        self.extension.request_startup()
    }

    fn request_shutdown(&self) -> Result<()> {
        self.extension.request_shutdown()
    }

    fn post_deactivate(&self) {
        self.extension.post_deactivate();
    }

    fn module_shutdown(&self) {
        self.extension.module_shutdown();
    }
}

/// All the extensions, of which only those named are whole. It saves space only where it is evaluated as a constant.
pub const fn extensions_reaching(names: &[&str]) -> [&'static dyn Extension; FORMS.len()] {
    let mut chosen = [FORMS[0].whole; FORMS.len()];
    let mut index = 0;
    while index < FORMS.len() {
        let forms = FORMS[index];
        chosen[index] = match (lists(names, forms.name), lists(names, "standard")) {
            (true, _) => forms.whole,
            (false, true) => forms.beside_standard,
            (false, false) => forms.without_standard,
        };
        index += 1;
    }
    chosen
}

const fn lists(names: &[&str], name: &str) -> bool {
    match names {
        [first, rest @ ..] => first.as_bytes().eq_ignore_ascii_case(name.as_bytes()) || lists(rest, name),
        [] => false,
    }
}
