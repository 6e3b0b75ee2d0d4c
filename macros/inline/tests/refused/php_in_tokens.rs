use php2rs_inline::php;

fn main() {
    let _ = php! { $sum = 1 + ; };
    let _ = php! {
        $a = 1;
        break;
    };
    let _ = php! { function twice($a, $a) {} };
    let _ = php! { echo 1 };
}
