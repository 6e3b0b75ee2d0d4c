//! An extension for `php2rs build --extension`.

use php2rs::{Extension, Module};

mod doubling {
    use php2rs::{Ref, Result, php, php_function};

    php2rs::export! {
        functions: [double_in_place],
    }

    #[php_function]
    fn double_in_place(number: &Ref) -> Result<()> {
        let doubled = php! { [number = number.get()] return $number * 2; }?;
        number.edit(|value| *value = doubled);
        Ok(())
    }
}

php2rs::modules!(doubling);

pub struct Doubling;

impl Extension for Doubling {
    fn name(&self) -> &'static str {
        "doubling"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

pub static EXTENSION: Doubling = Doubling;
