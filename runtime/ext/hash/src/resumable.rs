//! MD5, SHA-1 and SHA-2, whose state is written out and read back in PHP's layout.

use md5::digest::Digest;
use md5::digest::block_api::BlockSizeUser;
use md5::digest::common::hazmat::{SerializableState, SerializedState};
use php2rs::{Array, Str, Value};

use crate::algorithm::{Output, State};

#[derive(Clone, Default)]
pub(crate) struct Resumable<D>(D);

/// The library's form is the chaining words, the count of whole blocks, and then the buffer: its length and its bytes.
struct Shape {
    block: usize,
    words: usize,
    counter: usize,
}

impl Shape {
    fn of<D: BlockSizeUser + SerializableState>() -> Self {
        let block = D::block_size();
        Self { block, words: SerializedState::<D>::default().len() - block - block / 8, counter: block / 8 }
    }

    /// MD5 alone counts bytes, and lists the count first and a scratch block last.
    fn is_md5(&self) -> bool {
        self.words == 16
    }
}

/// PHP lists every number as signed 32-bit parts, the lowest first.
fn parts(bytes: &[u8]) -> impl Iterator<Item = Value> {
    bytes.as_chunks().0.iter().map(|&part| i64::from(i32::from_le_bytes(part)).into())
}

fn joined(parts: &[Value]) -> Option<Vec<u8>> {
    Some(parts.iter().map(|part| Some((part.as_int()? as u32).to_le_bytes())).collect::<Option<Vec<_>>>()?.concat())
}

fn number(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u128::from(byte))
}

impl<D: Digest + BlockSizeUser + SerializableState + Clone + 'static> State for Resumable<D> {
    fn update(&mut self, data: &[u8]) {
        Digest::update(&mut self.0, data);
    }

    fn finish(&self, last: &[u8]) -> Output {
        Output::from_slice(&self.0.clone().chain_update(last).finalize())
    }

    fn duplicate(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }

    fn save(&self) -> Option<Array> {
        let (shape, state) = (Shape::of::<D>(), self.0.serialize());
        let (words, rest) = state.split_at(shape.words);
        let (blocks, buffer) = rest.split_at(shape.counter);
        let length = number(blocks) * shape.block as u128 + u128::from(buffer[0]);
        let buffer = Value::from(Str::new(&[&buffer[1..], &[0]].concat()));
        Some(if shape.is_md5() {
            let count = [length & 0x1fff_ffff, length >> 29].map(|part| (part as u32).to_le_bytes());
            parts(count.as_flattened()).chain(parts(words)).chain([buffer]).chain(parts(&[0; 64])).collect()
        } else {
            parts(words).chain(parts(&(length * 8).to_le_bytes()[..shape.counter])).chain([buffer]).collect()
        })
    }

    fn load(&mut self, fields: &[Value]) -> Option<()> {
        let shape = Shape::of::<D>();
        let count = (shape.words + shape.counter) / 4;
        let (numbers, buffer) = (joined(fields.get(..count)?)?, fields.get(count)?.as_str()?);
        let (words, length) = match shape.is_md5() {
            true => (&numbers[8..], number(&numbers[..4]) + (number(&numbers[4..8]) << 29)),
            false => (&numbers[..shape.words], number(&numbers[shape.words..]) / 8),
        };
        let (blocks, used) = (length / shape.block as u128, (length % shape.block as u128) as usize);
        let pending = buffer.get(..used).filter(|_| buffer.len() == shape.block)?;
        let mut state = [words, &blocks.to_le_bytes()[..shape.counter], &[used as u8], pending].concat();
        state.resize(shape.words + shape.counter + shape.block, 0);
        D::deserialize(state[..].try_into().ok()?).map(|hasher| self.0 = hasher).ok()
    }
}
