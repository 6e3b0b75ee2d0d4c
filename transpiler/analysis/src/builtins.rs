//! The runtime's builtins, from the table that its `signatures` test keeps current.

use std::sync::LazyLock;

use php2rs_ir::Literal;
use rustc_hash::FxHashMap;

use crate::Kinds;

pub struct Function {
    pub name: &'static str,
    pub returns: Kinds,
    /// A letter for each parameter: `v` by value, `r` by reference, `p` by reference where possible.
    passing: &'static [u8],
    is_variadic: bool,
    /// It has an attribute, which only a dynamic call reports.
    pub is_annotated: bool,
    /// It cannot warn, throw or call.
    pub is_quiet: bool,
}

impl Function {
    pub fn takes_reference(&self, index: usize) -> bool {
        self.passing
            .get(index)
            .or(self.passing.last().filter(|_| self.is_variadic))
            .is_some_and(|&letter| letter != b'v')
    }

    pub fn takes_any_reference(&self) -> bool {
        self.passing.iter().any(|&letter| letter != b'v')
    }
}

/// `key` is a lower-case name.
pub fn has_function(key: &[u8]) -> bool {
    TABLE.functions.contains_key(key)
}

/// `key` is a lower-case name.
pub fn has_class(key: &[u8]) -> bool {
    TABLE.classes.contains_key(key)
}

/// Functions, methods and classes are listed by lower-case name.
#[derive(Default)]
pub(crate) struct Table {
    pub(crate) functions: FxHashMap<Vec<u8>, Function>,
    /// Only those that take a reference.
    pub(crate) methods: FxHashMap<Vec<u8>, Vec<Function>>,
    /// The names of their slots.
    pub(crate) classes: FxHashMap<Vec<u8>, Vec<&'static [u8]>>,
    /// A string's value is not listed.
    pub(crate) constants: FxHashMap<&'static [u8], Option<Literal>>,
}

pub(crate) static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for row in include_str!("builtins.tsv").lines() {
        let columns: Vec<_> = row.split('\t').collect();
        let (name, key) = (columns[1], columns[1].to_ascii_lowercase().into_bytes());
        match columns[..] {
            [kind, _, returns, passing, effect] => {
                let function = Function {
                    name,
                    returns: returns.parse().map_or(Kinds::ANY, Kinds::from_bits_truncate),
                    passing: passing.trim_end_matches('.').as_bytes(),
                    is_variadic: passing.ends_with('.'),
                    is_annotated: effect == "annotated",
                    is_quiet: effect == "quiet",
                };
                match kind {
                    "method" => table.methods.entry(key).or_default().push(function),
                    _ => _ = table.functions.insert(key, function),
                }
            }
            ["class", _, slots] => {
                _ = table.classes.insert(key, slots.split_terminator(',').map(str::as_bytes).collect())
            }
            ["int", _, value] => {
                table.constants.extend(value.parse().map(|int| (name.as_bytes(), Some(Literal::Int(int)))))
            }
            ["float", _, value] => {
                table.constants.extend(value.parse().map(|float| (name.as_bytes(), Some(Literal::Float(float)))))
            }
            _ => _ = table.constants.insert(name.as_bytes(), None),
        }
    }
    table
});
