//! The four forms, in a crate that has only `php2rs` as a dependency.

use php2rs::php;

#[global_allocator]
static ALLOCATOR: std::alloc::System = std::alloc::System;

fn main() -> Result<(), php2rs::Error> {
    let (prices, user) = (vec![1, 2, 3], "Ada");
    let total: i64 =
        php! { [prices, factor = 2_i64] $sum = 0; foreach ($prices as $p) { $sum += $p * $factor; } return $sum; }?;
    let text: String = php! { <?php return "a" . 1.5; ?> }?;
    let full: String = php!(r#"return str_repeat('ab', 2) . \PHP_INT_SIZE;"#)?;
    let page: String = php2rs::include_php!([user] "page.php")?;
    print!("{total} {text} ");
    php! { [full] echo preg_replace("/b+/", "c", $full); }?;
    println!(" {page}");
    Ok(())
}
