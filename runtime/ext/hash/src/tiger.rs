//! Tiger, by Anderson and Biham. The libraries have only its form with three passes.

use std::sync::LazyLock;

use crate::algorithm::Output;
use crate::blocks::{Compressor, pad_with};

#[derive(Clone)]
pub(crate) struct Tiger {
    state: [u64; 3],
    passes: usize,
    bits: usize,
}

type Boxes = [[u64; 256]; 4];

/// The authors define the boxes by a shuffle that Tiger itself drives.
static BOXES: LazyLock<Box<Boxes>> = LazyLock::new(|| {
    let mut boxes = Box::new([std::array::from_fn(|byte| u64::from_le_bytes([byte as u8; 8])); 4]);
    let mut source = Tiger::new(192, 3);
    for step in 0..5 * 1024 {
        if step % 3 == 0 {
            source.mix(&boxes, b"Tiger - A Fast New Hash Function, by Ross Anderson and Eli Biham");
        }
        let (table, row) = (&mut boxes[step % 4], step / 4 % 256);
        for (column, other) in source.state[step % 3].to_le_bytes().map(usize::from).into_iter().enumerate() {
            let difference = (table[row] ^ table[other]) & 0xff << (8 * column);
            table[row] ^= difference;
            table[other] ^= difference;
        }
    }
    boxes
});

impl Tiger {
    pub(crate) fn new(bits: usize, passes: usize) -> Self {
        Self { state: [0x0123_4567_89ab_cdef, 0xfedc_ba98_7654_3210, 0xf096_a5b4_c3b2_e187], passes, bits }
    }

    fn mix(&mut self, boxes: &Boxes, block: &[u8; 64]) {
        let mut words: [u64; 8] = std::array::from_fn(|index| u64::from_le_bytes(block.as_chunks().0[index]));
        let [mut a, mut b, mut c] = self.state;
        for pass in 0..self.passes {
            if pass > 0 {
                schedule(&mut words);
            }
            for word in words {
                c ^= word;
                let bytes = c.to_le_bytes().map(usize::from);
                let even = (0..4).fold(0, |sum, index| sum ^ boxes[index][bytes[2 * index]]);
                let odd = (0..4).fold(0, |sum, index| sum ^ boxes[3 - index][bytes[2 * index + 1]]);
                (a, b, c) = (b.wrapping_add(odd).wrapping_mul(5 + 2 * pass.min(2) as u64), c, a.wrapping_sub(even));
            }
        }
        self.state = [a ^ self.state[0], b.wrapping_sub(self.state[1]), c.wrapping_add(self.state[2])];
    }
}

fn schedule(words: &mut [u64; 8]) {
    for step in 0..16 {
        let [word, previous, earlier] = [0, 7, 6].map(|offset| words[(step + offset) % 8]);
        let operand = match step {
            0 => previous ^ 0xa5a5_a5a5_a5a5_a5a5,
            3 | 9 => previous ^ !earlier << 19,
            6 | 12 => previous ^ !earlier >> 23,
            15 => previous ^ 0x0123_4567_89ab_cdef,
            _ => previous,
        };
        words[step % 8] = [word.wrapping_sub(operand), word ^ operand, word.wrapping_add(operand)][step % 3];
    }
}

impl Compressor<64> for Tiger {
    fn compress(&mut self, block: &[u8; 64]) {
        self.mix(&BOXES, block);
    }

    fn pad(&self, last: &mut Vec<u8>, bits: u64) {
        pad_with(last, 64, &bits.to_le_bytes());
    }

    fn digest(self) -> Output {
        self.state.into_iter().flat_map(u64::to_le_bytes).take(self.bits / 8).collect()
    }
}
