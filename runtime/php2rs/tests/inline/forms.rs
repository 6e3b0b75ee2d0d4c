//! The ways to write a block.

use php2rs::{Error, include_php, php};

use crate::output;

#[test]
fn the_four_forms() -> Result<(), Error> {
    let (prices, user) = (vec![1, 2, 3], "Ada");
    let total: i64 =
        php! { [prices, factor = 2_i64] $sum = 0; foreach ($prices as $p) { $sum += $p * $factor; } return $sum; }?;
    let text: String = php! { <?php return "a" . 1.5; ?> }?;
    let full: String = php!(r#"return str_repeat('ab', 2) . \PHP_INT_SIZE;"#)?;
    let page: String = include_php!([user] "page.php")?;
    assert_eq!((total, &*text, &*full, &*page), (12, "a1.5", "abab8", "Hello, Ada!"));
    assert_eq!(output(|| include_php!([user] "template.php")), "<p>Ada</p>\n");
    Ok(())
}

#[test]
fn a_list_before_an_equals_sign_is_destructuring() {
    assert_eq!(php! { [$a, $b] = [1, 2]; return $a - $b; }, Ok(-1));
}

#[test]
fn lines_comments_and_html_are_as_written() {
    assert_eq!(php! { return __LINE__; }, Ok(line!()));
    assert_eq!(php!("return __LINE__;"), Ok(line!()));
    let comment = php! {
        # a comment of PHP
        /** Kept. */
        function documented() {} // One of both.
        return (new ReflectionFunction("documented"))->getDocComment();
    };
    assert_eq!(comment, Ok("/** Kept. */".to_owned()));
    assert_eq!(output(|| php! { <?php $n = 2; ?><b>a  /* b */ <?= $n ?></b> }), "<b>a  /* b */ 2</b>");
    assert_eq!(output(|| php! { <?= 1 + 1 ?> }), "2");
}

#[test]
fn each_mix_of_numbers_gets_phps_result() {
    fn power(base: &dyn php2rs::ToPhp, count: &dyn php2rs::ToPhp) -> Result<String, Error> {
        php! { [base, count] $power = 1; for ($i = 0; $i < $count; $i++) $power *= $base; return var_export($power, true); }
    }
    let results = [power(&2, &3), power(&1.5, &2), power(&2, &1.5), power(&"3", &2), power(&2, &64)];
    assert_eq!(results.map(Result::unwrap), ["8", "2.25", "4", "9", "1.8446744073709552E+19"]);
    let limit = 3;
    assert_eq!(php! { [limit: u8, half = 0.5_f32] $limit .= "!"; return $limit . $half; }, Ok("3!0.5".to_owned()));
}

#[test]
fn a_mutable_binding_is_written_back_even_after_a_throw() {
    let (mut count, mut names) = (1, vec!["a".to_owned()]);
    let list = &mut names;
    assert!(php! { [&mut count, names = &mut *list] $count++; $names[] = "b"; throw new Exception(); }.is_err());
    assert_eq!((count, names), (2, vec!["a".to_owned(), "b".to_owned()]));
}

#[test]
fn blocks_work_within_macro_rules() {
    macro_rules! doubled {
        ($value:expr, $extra:expr) => {
            php! { [n = $value]
                $object = new class { public $more = 2 * $extra; };
                # A comment ends with its line.
                return $n * 2 + $object->more . "";
            }
        };
    }
    macro_rules! forward {
        ($($code:tt)*) => { php! { $($code)* } };
    }
    let both = php2rs::request(|| Ok((doubled!(10, 1 + 2)?, doubled!(1, 5)?)));
    assert_eq!(both, Ok(("26".to_owned(), "12".to_owned())));
    assert_eq!(forward!($a = null; $a ??= [1, 2]; return $a[1] <=> 1.5;), Ok(1));
}

#[test]
fn eval_sees_a_blocks_variables() {
    assert_eq!(php!([n = 4] r#"return eval('return $n * 2;');"#), Ok(8));
}
