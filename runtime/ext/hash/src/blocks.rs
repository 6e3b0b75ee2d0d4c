//! Feeding whole blocks to the old algorithms that no library has.

use php2rs::Result;

use crate::algorithm::{Output, State, adapt};

pub(crate) trait Compressor<const SIZE: usize>: Clone + 'static {
    fn compress(&mut self, block: &[u8; SIZE]);

    /// Pads the last, partial block to whole ones. `bits` is the length of all the data.
    fn pad(&self, last: &mut Vec<u8>, bits: u64);

    fn digest(self) -> Output;

    fn start(self) -> Result<Box<dyn State>> {
        adapt(Blocks { compressor: self, pending: Vec::new(), bits: 0 }, Blocks::update, Blocks::finish)
    }
}

/// Appends a 1, zeros and `trailer`, up to the end of a block.
pub(crate) fn pad_with(last: &mut Vec<u8>, size: usize, trailer: &[u8]) {
    last.push(1);
    last.resize((last.len() + trailer.len()).next_multiple_of(size) - trailer.len(), 0);
    last.extend(trailer);
}

#[derive(Clone)]
struct Blocks<C, const SIZE: usize> {
    compressor: C,
    pending: Vec<u8>,
    bits: u64,
}

impl<C: Compressor<SIZE>, const SIZE: usize> Blocks<C, SIZE> {
    fn update(&mut self, data: &[u8]) {
        self.bits += 8 * data.len() as u64;
        for part in data.chunks(64 * SIZE) {
            self.pending.extend(part);
            self.drain();
        }
    }

    fn drain(&mut self) {
        self.pending.as_chunks().0.iter().for_each(|block| self.compressor.compress(block));
        self.pending.drain(..self.pending.len() / SIZE * SIZE);
    }

    fn finish(mut self) -> Output {
        self.compressor.pad(&mut self.pending, self.bits);
        self.drain();
        self.compressor.digest()
    }
}
