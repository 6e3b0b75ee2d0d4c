//! PHP's Reflection extension, which reads the core's declarations and linked classes.

mod attribute;
mod class;
mod constant;
mod describe;
mod enumeration;
mod extension;
mod fiber;
mod function;
mod generator;
mod lazy;
mod method;
mod parameter;
mod property;
mod reference;
mod reflector;
mod types;

use php2rs::{Extension, Module};

php2rs::modules! {
    reflector,
    function,
    generator,
    parameter,
    types,
    method,
    class,
    property,
    constant,
    extension,
    reference,
    attribute,
    enumeration,
    fiber,
}

pub struct Reflection;

impl Extension for Reflection {
    fn name(&self) -> &'static str {
        "Reflection"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}
