use php2rs_inline::{include_php, php};

fn main() {
    let _ = php!(r#"echo 'a' 'b';"#);
    let _ = php!(
        r#"
        class A { abstract function f() {} }
        "#
    );
    let _ = include_php!("broken.php");
    let _ = include_php!("absent.php");
    let _ = include_php!(broken);
}
