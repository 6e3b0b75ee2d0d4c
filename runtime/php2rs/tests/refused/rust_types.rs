use php2rs::php;

struct Opaque;

fn main() {
    let _ = php! { [missing] echo $missing; };
    let _ = php! { [thing = Opaque] echo $thing; };
    let _ = php! { [count: i64 = "1"] echo $count; };
}
