//! Extensions: what they declare, and how they join the lifecycle.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use crate::ini::Setting;
use crate::{ClassDecl, FunctionDecl, Result, Value};

/// A set of builtins with hooks into the lifecycle. The shutdown hooks run in the reverse order of the extensions.
pub trait Extension: Sync {
    /// What `extension_loaded` knows it as.
    fn name(&self) -> &'static str;

    /// Whether `extension_loaded` admits to it. Programs expect all of an extension that is loaded.
    fn is_whole(&self) -> bool {
        true
    }

    /// Its functions, classes, constants and ini settings, as [`crate::modules!`] gathers them.
    fn modules(&self) -> &'static [Module] {
        &[]
    }

    /// Runs once in the process, before any request.
    fn module_startup(&self) {}

    /// Adds stream wrappers, filters and output handlers, after every [`Extension::module_startup`]. It is left out of
    /// a program that can name none.
    fn install_handlers(&self) {}

    /// Runs before a request's script, on its thread.
    fn request_startup(&self) -> Result<()> {
        Ok(())
    }

    /// Runs after the program's output has been flushed. PHP code may still run.
    fn request_shutdown(&self) -> Result<()> {
        Ok(())
    }

    /// Runs once the request's variables are gone.
    fn post_deactivate(&self) {}

    /// Runs once in the process, after the last request.
    fn module_shutdown(&self) {}
}

/// What one source file of an extension declares, by [`crate::export!`].
pub struct Module {
    pub functions: &'static [&'static FunctionDecl],
    pub classes: &'static [&'static ClassDecl],
    pub constants: &'static [BuiltinConstant],
    pub settings: &'static [Setting],
}

pub struct BuiltinConstant {
    pub name: &'static str,
    pub value: fn() -> Result<Value>,
    /// Whether the value is the same in every run, so that the compiler may write it in place.
    pub is_fixed: bool,
    /// What follows "is deprecated" in the diagnostic that each use gives.
    pub deprecation: Option<&'static str>,
}

/// Lists what a file declares. Each part is optional.
///
/// ```text
/// export! {
///     functions: [strlen],             // by #[php_function]
///     classes: [ArrayObject],          // by #[php_class]
///     constants: [PHP_EOL],            // Rust constants
///     deprecated: [E_STRICT = "since 8.4"],
///     computed: [STDIN = open_stdin],  // fn() -> Result<Value>, called once in a request
///     settings: [Setting::new("precision", "14")],
/// }
/// ```
#[macro_export]
macro_rules! export {
    (
        $(functions: [$($function:ident),* $(,)?],)?
        $(classes: [$($class:ident),* $(,)?],)?
        $(constants: [$($constant:ident),* $(,)?],)?
        $(deprecated: [$($deprecated:ident = $deprecation:expr),* $(,)?],)?
        $(computed: [$($computed:ident = $compute:expr),* $(,)?],)?
        $(settings: [$($setting:expr),* $(,)?],)?
    ) => {
        #[allow(unreachable_pub, unused_imports, reason = "`modules!` makes the functions public")]
        pub(crate) mod exported {
            $($(pub use super::$function;)*)?
        }

        pub(crate) const MODULE: $crate::Module = $crate::Module {
            functions: &[$($(<$function as $crate::Builtin>::DECL),*)?],
            classes: &[$($(<$class as $crate::BuiltinClass>::DECL),*)?],
            constants: &[
                $($($crate::extension::BuiltinConstant {
                    name: stringify!($constant),
                    value: || Ok($constant.into()),
                    is_fixed: true,
                    deprecation: None,
                },)*)?
                $($($crate::extension::BuiltinConstant {
                    name: stringify!($deprecated),
                    value: || Ok($deprecated.into()),
                    is_fixed: false,
                    deprecation: Some($deprecation),
                },)*)?
                $($($crate::extension::BuiltinConstant {
                    name: stringify!($computed),
                    value: $compute,
                    is_fixed: false,
                    deprecation: None,
                },)*)?
            ],
            settings: &[$($($setting),*)?],
        };
    };
}

/// Gathers the files that use [`export!`] into `MODULES`, and their functions into `builtin` for direct calls.
#[macro_export]
macro_rules! modules {
    ($($($segment:ident)::+),* $(,)?) => {
        #[doc(hidden)]
        #[allow(unused_imports, unreachable_pub, reason = "a file may declare no function")]
        pub mod builtin {
            $(pub use super::$($segment)::+::exported::*;)*
        }

        static MODULES: &[$crate::Module] = &[$($($segment)::+::MODULE),*];

        /// The constants and settings alone, for a program that can reach none of the functions and classes.
        #[doc(hidden)]
        #[allow(unreachable_pub, dead_code, reason = "only the extensions that come with php2rs are left out")]
        pub static DORMANT_MODULES: &[$crate::Module] =
            &[$($crate::Module { functions: &[], classes: &[], ..$($segment)::+::MODULE }),*];
    };
}

static EXTENSIONS: OnceLock<Vec<&'static dyn Extension>> = OnceLock::new();

static DISABLED: OnceLock<Vec<&'static str>> = OnceLock::new();
static HAS_DISABLED: AtomicBool = AtomicBool::new(false);

pub(crate) fn install(extensions: &[&'static dyn Extension]) {
    EXTENSIONS.get_or_init(|| extensions.to_vec());
}

/// Applies `disable_functions`.
pub(crate) fn disable(list: &'static str) {
    let names = DISABLED.get_or_init(|| list.split([',', ' ']).filter(|name| !name.is_empty()).collect());
    HAS_DISABLED.store(!names.is_empty(), Relaxed);
}

#[inline(always)]
pub(crate) fn has_disabled() -> bool {
    HAS_DISABLED.load(Relaxed)
}

pub(crate) fn is_disabled(function: &[u8]) -> bool {
    has_disabled() && DISABLED.get().into_iter().flatten().any(|name| name.as_bytes() == function)
}

pub fn loaded() -> &'static [&'static dyn Extension] {
    EXTENSIONS.get().map_or(&[], Vec::as_slice)
}

/// The modules of the language itself.
pub static LANGUAGE: &[Module] = &[crate::classes::MODULE, crate::ini::MODULE];

pub fn modules() -> impl Iterator<Item = &'static Module> {
    LANGUAGE.iter().chain(loaded().iter().flat_map(|extension| extension.modules()))
}

type Index<T> = LazyLock<FxHashMap<Box<[u8]>, &'static T>>;

/// The builtin class with this lower-case name.
pub(crate) fn class(key: &[u8]) -> Option<&'static ClassDecl> {
    static CLASSES: Index<ClassDecl> = LazyLock::new(|| {
        modules()
            .flat_map(|module| module.classes)
            .map(|decl| (decl.site.name.to_ascii_lowercase().into(), *decl))
            .collect()
    });
    CLASSES.get(key).copied()
}

/// The builtin function with this lower-case name, unless `disable_functions` lists it.
pub(crate) fn function(key: &[u8]) -> Option<&'static FunctionDecl> {
    static FUNCTIONS: LazyLock<FxHashMap<&[u8], &FunctionDecl>> = LazyLock::new(|| {
        let mut functions: FxHashMap<_, _> =
            modules().flat_map(|module| module.functions).map(|decl| (decl.name.as_bytes(), *decl)).collect();
        DISABLED.get().into_iter().flatten().for_each(|name| _ = functions.remove(name.as_bytes()));
        functions
    });
    FUNCTIONS.get(key).copied()
}

pub(crate) fn constant(name: &[u8]) -> Option<&'static BuiltinConstant> {
    static CONSTANTS: LazyLock<FxHashMap<&[u8], &BuiltinConstant>> = LazyLock::new(|| {
        let is_defined =
            |constant: &&BuiltinConstant| !crate::lifecycle::interface().missing_constants.contains(&constant.name);
        modules()
            .flat_map(|module| module.constants)
            .filter(is_defined)
            .map(|constant| (constant.name.as_bytes(), constant))
            .collect()
    });
    CONSTANTS.get(name).copied()
}
