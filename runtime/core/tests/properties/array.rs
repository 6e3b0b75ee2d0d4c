//! An array is a list of pairs, a next index and a pointer.

use php2rs_core::{Array, Key, Str, Value};
use proptest::collection::vec;
use proptest::prelude::*;

#[derive(Clone, Default)]
struct Model {
    /// A key is its text, since "1" and 1 are one key.
    pairs: Vec<(String, i64)>,
    next: Option<i64>,
    cursor: usize,
}

#[derive(Clone, Debug)]
enum Step {
    Insert(String),
    Push(usize),
    Remove(String),
    RemoveFirst(usize),
    Pop,
    Advance,
    /// Keeps a copy, which must never change.
    Share,
}

fn as_index(key: &str) -> Option<i64> {
    key.parse().ok().filter(|index: &i64| index.to_string() == key)
}

impl Model {
    fn find(&self, key: &str) -> Option<usize> {
        self.pairs.iter().position(|(own, _)| own == key)
    }

    fn insert(&mut self, key: String, value: i64) {
        self.next = self.next.max(as_index(&key).map(|index| index.saturating_add(1)));
        match self.find(&key) {
            Some(at) => self.pairs[at].1 = value,
            None => self.pairs.push((key, value)),
        }
    }

    fn remove(&mut self, key: &str) -> Option<i64> {
        let at = self.find(key)?;
        self.cursor -= usize::from(at < self.cursor);
        Some(self.pairs.remove(at).1)
    }
}

fn apply(step: Step, value: i64, array: &mut Array, model: &mut Model) {
    let mut remove = |key: &str, model: &mut Model| {
        assert_eq!(array.remove(&Str::from(key)).map(|value| value.int()), model.remove(key));
    };
    match step {
        Step::Remove(key) => remove(&key, model),
        Step::RemoveFirst(count) => model.pairs.clone().iter().take(count).for_each(|(key, _)| remove(key, model)),
        Step::Insert(key) => {
            array.insert(&Str::from(&*key), value);
            model.insert(key, value);
        }
        Step::Push(count) => {
            for _ in 0..count {
                array.push(value);
                let key = model.next.unwrap_or(0).to_string();
                if model.find(&key).is_none() {
                    model.insert(key, value);
                }
            }
        }
        Step::Pop => {
            let last = model.pairs.pop();
            assert_eq!(array.pop().map(|value| value.int()), last.as_ref().map(|&(_, value)| value));
            if let Some((key, _)) = last {
                model.cursor = 0;
                model.next = as_index(&key).filter(|index| index.checked_add(1) == model.next).or(model.next);
            }
        }
        Step::Advance => {
            if let Some(position) = array.cursor() {
                array.set_cursor(position + 1);
                model.cursor += 1;
            }
        }
        Step::Share => {}
    }
}

fn check(array: &Array, model: &Model) {
    let pair = |(key, value): (Key<'_>, &Value)| {
        assert_eq!(key.as_int(), as_index(&key.to_str().to_string()));
        (key.to_str().to_string(), value.int())
    };
    assert_eq!(array.entries().map(pair).collect::<Vec<_>>(), model.pairs);
    assert!(array.entries().rev().map(pair).eq(model.pairs.iter().rev().cloned()));
    assert_eq!(array.len(), model.pairs.len());
    assert_eq!(array.is_list(), model.pairs.iter().zip(0..).all(|((key, _), index)| as_index(key) == Some(index)));
    assert_eq!(array.cursor().and_then(|at| array.entry_at(at)).map(pair).as_ref(), model.pairs.get(model.cursor));
    for (key, value) in &model.pairs {
        assert_eq!(array.get(&Str::from(&**key)).map(Value::int), Some(*value));
    }
}

fn key() -> impl Strategy<Value = String> {
    prop_oneof![
        8 => (0..40_i64).prop_map(|index| index.to_string()),
        1 => (-3..300_i64).prop_map(|index| index.to_string()),
        2 => "[a-c]{0,2}|-?0[0-1]?|-?922337203685477580[6-9]",
    ]
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        3 => key().prop_map(Step::Insert),
        3 => (1..12_usize).prop_map(Step::Push),
        3 => key().prop_map(Step::Remove),
        1 => (1..30_usize).prop_map(Step::RemoveFirst),
        2 => Just(Step::Pop),
        1 => Just(Step::Advance),
        1 => Just(Step::Share),
    ]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_array_and_its_copies_follow_the_model(steps in vec(step(), 0..60)) {
        let (mut array, mut model, mut copies) = (Array::default(), Model::default(), Vec::new());
        for (step, value) in steps.into_iter().zip(0..) {
            if let Step::Share = step {
                copies.push((array.clone(), model.clone()));
            }
            apply(step, value, &mut array, &mut model);
            check(&array, &model);
        }
        copies.iter().for_each(|(array, model)| check(array, model));
    }
}
