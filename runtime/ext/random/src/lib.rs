//! PHP's random extension. A seed gives the same sequence as in PHP.

mod engines;
mod functions;
mod generator;
mod interval;
mod mersenne;
mod randomizer;
pub mod sampling;

pub use functions::Global;
pub use generator::{Generator, System};
use php2rs::{Extension, Module};

php2rs::modules! {
    engines,
    functions,
    generator,
    randomizer,
}

pub struct Random;

impl Extension for Random {
    fn name(&self) -> &'static str {
        "random"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}
