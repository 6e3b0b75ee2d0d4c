//! Leaving out the functions and classes of the extensions that a program cannot reach.

use crate::{Extension, FORMS, Module, Result};

/// An extension with its name, hooks, constants and settings, which any run may show. The linker drops the rest.
pub(crate) struct Dormant<E> {
    pub(crate) extension: E,
    pub(crate) modules: &'static [Module],
}

impl<E: Extension> Extension for Dormant<E> {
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
    let mut chosen = [FORMS[0].2; FORMS.len()];
    let mut index = 0;
    while index < FORMS.len() {
        let ((name, whole, dormant), mut rest) = (FORMS[index], names);
        chosen[index] = dormant;
        while let [first, others @ ..] = rest {
            if first.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
                chosen[index] = whole;
            }
            rest = others;
        }
        index += 1;
    }
    chosen
}
