//! Snefru-256 with eight passes, by Merkle.

use crate::algorithm::Output;
use crate::blocks::Compressor;

#[derive(Clone, Default)]
pub(crate) struct Snefru([u32; 8]);

/// The algorithm's sixteen standard boxes of 256 big-endian words.
static BOXES: &[u8; 16 * 1024] = include_bytes!("snefru.bin");

impl Compressor<32> for Snefru {
    fn compress(&mut self, block: &[u8; 32]) {
        let mut words: [u32; 16] = std::array::from_fn(|index| {
            if index < 8 { self.0[index] } else { u32::from_be_bytes(block.as_chunks().0[index - 8]) }
        });
        for pair in BOXES.as_chunks::<4>().0.as_chunks::<512>().0 {
            for rotation in [16, 8, 16, 24] {
                for index in 0..16 {
                    let entry = u32::from_be_bytes(pair[index / 2 % 2 * 256 + words[index] as usize % 256]);
                    words[(index + 1) % 16] ^= entry;
                    words[(index + 15) % 16] ^= entry;
                }
                words = words.map(|word| word.rotate_right(rotation));
            }
        }
        self.0.iter_mut().zip(words.into_iter().rev()).for_each(|(state, word)| *state ^= word);
    }

    fn pad(&self, last: &mut Vec<u8>, bits: u64) {
        last.resize(last.len().next_multiple_of(32) + 24, 0);
        last.extend(bits.to_be_bytes());
    }

    fn digest(self) -> Output {
        self.0.into_iter().flat_map(u32::to_be_bytes).collect()
    }
}
