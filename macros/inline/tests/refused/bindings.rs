use php2rs_inline::php;

fn main() {
    let _ = php! { [a = 1, a = 2] echo $a; };
    let _ = php! { [this = 1] echo 1; };
    let _ = php! { [$a] echo $a; };
    let _ = php! { [&a] echo $a; };
}
