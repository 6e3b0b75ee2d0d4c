//! Values on their way between Rust and PHP.

use std::collections::{BTreeMap, HashMap};

use php2rs::{Error, FromPhp, Serde, ToPhp, Value, php};
use serde::{Deserialize, Serialize};

use crate::check_error;

fn through<T: FromPhp>(value: impl ToPhp) -> Result<T, Error> {
    php! { [value] return $value; }
}

fn json(value: impl ToPhp) -> String {
    php2rs::call("json_encode", (value,)).unwrap()
}

#[test]
fn values_come_back_as_they_went() {
    assert_eq!(through((i64::MIN, 255_u8, 0.5, true, "é")), Ok((i64::MIN, 255_u8, 0.5, true, "é".to_owned())));
    assert_eq!(through(vec![Some(1), None]), Ok(vec![Some(1), None]));
    assert_eq!(through(b"\xff\0"), Ok(vec![255_u8, 0]));
    assert_eq!(php! { [bytes = vec![97_u8, 98]] return strrev($bytes); }, Ok("ba".to_owned()));
    let map = HashMap::from([("8".to_owned(), 1), ("x".to_owned(), 2)]);
    assert_eq!(through(&map), Ok(map));
    assert_eq!(json(BTreeMap::from([(1, [1.5]), (7, [2.5])])), r#"{"1":[1.5],"7":[2.5]}"#);
}

#[test]
fn a_misfit_names_both_types() {
    check_error(through::<i64>("1"), "cannot convert PHP string to Rust i64");
    check_error(through::<u8>(256), "PHP int to Rust u8: 256 is out of range");
    check_error(through::<f32>(1e300), "PHP float to Rust f32");
    check_error(through::<i64>(u64::MAX), "Rust u64 to PHP int");
    check_error(through::<String>(b"\xff"), "PHP string to Rust String: it is not UTF-8");
    check_error(through::<Vec<String>>([1]), "PHP int to Rust String, in element 0");
    check_error(through::<Vec<i64>>(BTreeMap::from([(1, 1)])), "PHP array to Rust Vec<i64>: it is not a list");
    check_error(through::<(i64, i64)>([1]), "PHP array to Rust (i64, i64)");
    check_error(through::<()>(BTreeMap::from([(true, 1)])), "Rust bool to a PHP array key");
}

#[test]
fn a_value_outlives_its_request_whole_or_not_at_all() {
    let list: Value = php! { global $n; $n = 1; return [&$n, [&$n]]; }.unwrap();
    assert_eq!(json(list), "[1,[1]]");
    check_error::<Value>(php! { return [new stdClass]; }, "would outlive its request");
    check_error::<Value>(php! { $a = []; $a[] = &$a; return $a; }, "contains itself");
    let kept = php2rs::request(|| {
        let object: Value = php! { return (object) ["n" => 7]; }?;
        php! { [object] return $object->n; }
    });
    assert_eq!(kept, Ok(7));
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
enum Shape {
    Dot,
    Circle(f64),
    Line(i32, i32),
    Box { side: u8 },
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
struct Drawing {
    title: Option<String>,
    shapes: Vec<Shape>,
    layers: BTreeMap<String, bool>,
}

#[test]
fn serde_types_take_the_shapes_of_json() {
    let shapes = vec![Shape::Dot, Shape::Circle(0.5), Shape::Line(1, 2), Shape::Box { side: 3 }];
    let drawing = Drawing { title: None, shapes, layers: BTreeMap::from([("0".into(), true)]) };
    assert_eq!(
        json(Serde(&drawing)),
        r#"{"title":null,"shapes":["Dot",{"Circle":0.5},{"Line":[1,2]},{"Box":{"side":3}}],"layers":[true]}"#
    );
    assert_eq!(through(Serde(&drawing)), Ok(Serde(drawing)));

    let object =
        php! { enum Shape { case Dot; } return (object) ["title" => "t", "shapes" => [Shape::Dot], "layers" => []]; };
    assert_eq!(
        object,
        Ok(Serde(Drawing { title: Some("t".into()), shapes: vec![Shape::Dot], layers: BTreeMap::new() }))
    );
    check_error(through::<Serde<Drawing>>([0; 0]), "PHP array to Rust Drawing: missing field `shapes`");
}
