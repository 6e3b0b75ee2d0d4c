//! PHP's serialization format. Classes with a format of their own embed values through [`Writer`] and [`Reader`].

pub(crate) mod functions;
mod incomplete;
mod read;
mod read_object;
mod write;

pub use read::{Reader, reading};
pub use read_object::load_properties;
pub use write::{Writer, writing};

use php2rs::{Class, ClassKind, Flags, Literal, Method, literal};

/// The property in which an object of an unknown class keeps that class's name.
const CLASS_NAME: Literal = literal!("__PHP_Incomplete_Class_Name");

fn method(class: Class, key: Literal) -> Option<&'static Method> {
    class.methods.get(&key).copied()
}

fn is_forbidden(class: Class) -> bool {
    class.kind() == ClassKind::Enum
        || class.lineage().any(|class| class.decl.flags.intersects(Flags::NOT_SERIALIZABLE | Flags::ANONYMOUS))
}
