//! Array literals.

use php2rs_ir::{ArrayItem, Line};
use proc_macro2::TokenStream;
use quote::quote;
use rustc_hash::FxHashSet;

use super::Body;
use crate::code::{Code, Form};
use crate::constant_array;
use crate::pool::number;

/// A larger array is a statement for each element.
const MAX_INLINE: usize = 32;

impl<'a> Body<'_, 'a> {
    pub(super) fn array(&mut self, items: &'a [ArrayItem], line: Line) -> Code {
        let Some(bytes) = constant_array::encode(items).filter(|_| !items.is_empty()) else {
            return self.build_array(items, line);
        };
        let once = self.module.pool.array(&bytes);
        self.once(&once, line)
    }

    /// A list, or an array whose keys are distinct names, as one expression.
    fn inline_array(&mut self, items: &'a [ArrayItem]) -> Option<TokenStream> {
        let pair = |item: &'a ArrayItem| {
            if let ArrayItem::Value { key, value } = item { Some((key.as_ref(), value)) } else { None }
        };
        let pairs = items.iter().map(pair).collect::<Option<Vec<_>>>().filter(|_| items.len() <= MAX_INLINE)?;
        if pairs.iter().all(|(key, _)| key.is_none()) {
            let values: Vec<_> = pairs.iter().map(|(_, value)| self.expr(value).value()).collect();
            return Some(if items.is_empty() {
                quote!(Value::from(Array::new()))
            } else if self.is_compact {
                quote!(compact::list([#(#values),*]))
            } else {
                quote!(Value::from(Array::list([#(#values),*])))
            });
        }
        let mut seen = FxHashSet::default();
        let name = |(key, _): &(Option<&'a php2rs_ir::Expr>, _)| {
            (*key)?.as_string().filter(|name| !matches!(name, [b'-' | b'0'..=b'9', ..]) && seen.insert(*name))
        };
        let names = pairs.iter().map(name).collect::<Option<Vec<_>>>()?;
        let fields = names.iter().zip(&pairs).map(|(name, (_, value))| {
            let (name, value) = (self.module.pool.literal(name), self.expr(value).value());
            quote!((#name, #value))
        });
        let fields = quote!([#(#fields),*]);
        Some(if self.is_compact {
            quote!(compact::record(#fields))
        } else {
            quote!(Value::from(Array::record(#fields)))
        })
    }

    fn build_array(&mut self, items: &'a [ArrayItem], line: Line) -> Code {
        if let Some(array) = self.inline_array(items) {
            return Code::new(Form::Value, array);
        }
        let (array, count) = (self.names.lower(b"array"), number(items.len()));
        let has_names = matches!(&items[0], ArrayItem::Value { key: Some(key), .. } if key.as_string().is_some());
        let make = if has_names { quote!(with_hash_capacity) } else { quote!(with_capacity) };
        let mut code = quote!(let mut #array = Array::#make(#count););
        for item in items {
            let mut before = TokenStream::new();
            let (key, value) = match item {
                ArrayItem::Value { key, value } => {
                    let mut operands =
                        self.operands(&key.iter().chain([value]).collect::<Vec<_>>(), false, &mut before);
                    let value = operands.pop().map(|value| value.value());
                    (operands.pop(), value)
                }
                ArrayItem::Reference { key, place } => {
                    let key = key.as_ref().map(|key| self.expr(key)).map(|key| self.bind(key, &mut before));
                    let reference = self.place_reference(place, line);
                    (key, Some(quote!(Value::from(#reference))))
                }
                ArrayItem::Spread(source) => {
                    let source = self.expr(source);
                    let spread = self.located(Form::Null, line, [source], |[source]| {
                        let source = source.value();
                        quote!(array_literal::spread(&mut #array, #source))
                    });
                    code.extend(spread.discard());
                    continue;
                }
            };
            let added = match key.map(|key| key.borrowed()) {
                Some(key) => self.operation(
                    Form::Null,
                    self.pick(quote!(array_literal::insert), "insert"),
                    line,
                    quote!(&mut #array, #key, #value),
                ),
                None => self.operation(
                    Form::Null,
                    self.pick(quote!(array_literal::push), "push"),
                    line,
                    quote!(&mut #array, #value),
                ),
            };
            code.extend(added.after(before).discard());
        }
        Code::new(Form::Value, quote!(Value::from(#array))).after(code)
    }
}
