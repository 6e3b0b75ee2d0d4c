//! The files that a request has loaded.

use php2rs::{Array, php_function, script};

php2rs::export! {
    functions: [get_included_files, get_required_files],
}

#[php_function(alias = "get_required_files")]
fn get_included_files() -> Array {
    script::included_files().into_iter().collect()
}
