//! A string is a vector of bytes.

use php2rs_core::{Literal, Piece, Str, Text, concat, text};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

#[derive(Clone, Debug)]
enum Step {
    Append(Vec<u8>),
    AppendOwn(Index),
    Truncate(Index),
    Slice(Index),
    Intern,
    /// Keeps a copy, which must never change.
    Share,
}

fn bytes() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![vec(any::<u8>(), 0..3), vec(any::<u8>(), 0..200), "[a\u{10ff00}-\u{10ffff}é]*".prop_map(Vec::from)]
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        bytes().prop_map(Step::Append),
        any::<Index>().prop_map(Step::AppendOwn),
        any::<Index>().prop_map(Step::Truncate),
        any::<Index>().prop_map(Step::Slice),
        Just(Step::Intern),
        Just(Step::Share),
    ]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_string_and_its_copies_follow_the_model(steps in vec(step(), 0..30)) {
        let (mut string, mut model, mut copies) = (Str::default(), Vec::new(), Vec::new());
        for step in steps {
            let places = model.len() + 1;
            match step {
                Step::Append(bytes) => {
                    string.edit(0).push(&bytes);
                    model.extend(bytes);
                }
                Step::AppendOwn(end) => {
                    string.edit(0).push_within(0..end.index(places));
                    model.extend_from_within(0..end.index(places));
                }
                Step::Truncate(end) => {
                    string.edit(0).truncate(end.index(places));
                    model.truncate(end.index(places));
                }
                Step::Slice(start) => {
                    (string, model) = (string.slice(start.index(places)..), model.split_off(start.index(places)));
                }
                Step::Intern => string = Literal::intern(&string).to_str(),
                Step::Share => copies.push((string.clone(), model.clone())),
            }
            prop_assert_eq!(string.as_bytes(), &model);
            prop_assert_eq!(string.table_hash(), Str::new(&model).table_hash());
        }
        prop_assert!(copies.iter().all(|(string, model)| string.as_bytes() == model));
    }

    #[test]
    fn strings_that_differ_in_one_byte_are_unequal(bytes in vec(any::<u8>(), 1..70), at: Index, change in 1..=255_u8) {
        let mut other = bytes.clone();
        *at.get_mut(&mut other) ^= change;
        prop_assert!(Str::new(&bytes).equals_inline(&Str::new(&bytes)));
        prop_assert!(!Str::new(&bytes).equals_inline(&Str::new(&other)));
    }

    #[test]
    fn any_bytes_pass_through_a_message(bytes in bytes()) {
        prop_assert_eq!(text!("<{}>", Text(&bytes)).to_vec(), [b"<", &bytes[..], b">"].concat());
    }

    #[test]
    fn pieces_are_joined(left in bytes(), int in crate::number::int(), right in bytes()) {
        let joined = concat(&[Piece::Borrowed(&left), Piece::Int(int), Piece::Owned(Str::new(&right))]);
        prop_assert_eq!(joined.to_vec(), [left, int.to_string().into(), right].concat());
    }
}
