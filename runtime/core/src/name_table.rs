//! An ordered table of names that reuses each string's stored hash.

use std::hash::{BuildHasherDefault, Hasher};

use crate::Str;

pub type NameTable<V, K = Str> = indexmap::IndexMap<K, V, BuildHasherDefault<StoredHash>>;

#[derive(Default)]
pub struct StoredHash(u64);

impl Hasher for StoredHash {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }

    #[inline]
    fn write_u32(&mut self, hash: u32) {
        self.0 = (self.0 ^ u64::from(hash)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
