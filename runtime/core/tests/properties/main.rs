//! The cores of arrays, strings and numbers, against models that are too simple to be wrong.
#![cfg(test)]

mod array;
mod number;
mod string;

use proptest::test_runner::{Config, RngSeed};

/// Every run tries the same cases. `PROPTEST_CASES` asks for more.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(85), failure_persistence: None, ..Config::default() }
}
