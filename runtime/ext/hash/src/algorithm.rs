//! The algorithms, behind one interface.

use digest::Digest;
use digest::core_api::BlockSizeUser;
use php2rs::{Array, Result, Str, StrBuf, Value, value_error};
use smallvec::SmallVec;

use crate::blocks::Compressor;
use crate::checksums;
use crate::haval::Haval;
use crate::resumable::Resumable;
use crate::snefru::Snefru;
use crate::tiger::Tiger;

pub(crate) type Output = SmallVec<[u8; 64]>;

/// A hash under way.
pub(crate) trait State {
    fn update(&mut self, data: &[u8]);

    /// The digest of the data so far and then `last`. The state itself stays as it is.
    fn finish(&self, last: &[u8]) -> Output;

    fn duplicate(&self) -> Box<dyn State>;

    /// Its fields as PHP serializes them, where the library shows them.
    fn save(&self) -> Option<Array> {
        None
    }

    /// Takes up what `save` gave.
    fn load(&mut self, _fields: &[Value]) -> Option<()> {
        None
    }
}

/// Any library's hasher, with the two functions that drive it.
#[derive(Clone)]
struct Adapter<T>(T, fn(&mut T, &[u8]), fn(T) -> Output);

impl<T: Clone + 'static> State for Adapter<T> {
    fn update(&mut self, data: &[u8]) {
        self.1(&mut self.0, data);
    }

    fn finish(&self, last: &[u8]) -> Output {
        let mut hasher = self.0.clone();
        self.1(&mut hasher, last);
        self.2(hasher)
    }

    fn duplicate(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}

pub(crate) fn adapt<T: Clone + 'static>(
    hasher: T,
    update: fn(&mut T, &[u8]),
    finish: fn(T) -> Output,
) -> Result<Box<dyn State>> {
    Ok(Box::new(Adapter(hasher, update, finish)))
}

pub(crate) struct Algorithm {
    pub(crate) name: &'static str,
    /// Only a cryptographic algorithm has one.
    pub(crate) block_size: Option<fn() -> usize>,
    /// Takes the `$options`.
    pub(crate) start: fn(&Array) -> Result<Box<dyn State>>,
}

const fn library<D: Digest + BlockSizeUser + Clone + 'static>(name: &'static str) -> Algorithm {
    let start = |_: &Array| {
        adapt(D::new(), |hasher, data| hasher.update(data), |hasher| Output::from_slice(&hasher.finalize()))
    };
    Algorithm { name, block_size: Some(D::block_size), start }
}

const fn resumable<D: md5::digest::block_api::BlockSizeUser + Default + 'static>(name: &'static str) -> Algorithm
where
    Resumable<D>: State,
{
    Algorithm { name, block_size: Some(D::block_size), start: |_| Ok(Box::<Resumable<D>>::default()) }
}

const fn tiger<const BITS: usize, const PASSES: usize>(name: &'static str) -> Algorithm {
    Algorithm { name, block_size: Some(|| 64), start: |_| Tiger::new(BITS, PASSES).start() }
}

const fn haval<const BITS: usize, const PASSES: usize>(name: &'static str) -> Algorithm {
    Algorithm { name, block_size: Some(|| 128), start: |_| Haval::<PASSES>::new(BITS).start() }
}

const fn snefru(name: &'static str) -> Algorithm {
    Algorithm { name, block_size: Some(|| 32), start: |_| Snefru::default().start() }
}

const fn checksum(name: &'static str, start: fn(&Array) -> Result<Box<dyn State>>) -> Algorithm {
    Algorithm { name, block_size: None, start }
}

pub(crate) static ALGORITHMS: &[Algorithm] = &[
    library::<md2::Md2>("md2"),
    library::<md4::Md4>("md4"),
    resumable::<md5::Md5>("md5"),
    resumable::<sha1::Sha1>("sha1"),
    resumable::<sha2::Sha224>("sha224"),
    resumable::<sha2::Sha256>("sha256"),
    resumable::<sha2::Sha384>("sha384"),
    resumable::<sha2::Sha512_224>("sha512/224"),
    resumable::<sha2::Sha512_256>("sha512/256"),
    resumable::<sha2::Sha512>("sha512"),
    library::<sha3::Sha3_224>("sha3-224"),
    library::<sha3::Sha3_256>("sha3-256"),
    library::<sha3::Sha3_384>("sha3-384"),
    library::<sha3::Sha3_512>("sha3-512"),
    library::<ripemd::Ripemd128>("ripemd128"),
    library::<ripemd::Ripemd160>("ripemd160"),
    library::<ripemd::Ripemd256>("ripemd256"),
    library::<ripemd::Ripemd320>("ripemd320"),
    library::<whirlpool::Whirlpool>("whirlpool"),
    tiger::<128, 3>("tiger128,3"),
    tiger::<160, 3>("tiger160,3"),
    tiger::<192, 3>("tiger192,3"),
    tiger::<128, 4>("tiger128,4"),
    tiger::<160, 4>("tiger160,4"),
    tiger::<192, 4>("tiger192,4"),
    snefru("snefru"),
    snefru("snefru256"),
    library::<gost94::Gost94Test>("gost"),
    library::<gost94::Gost94CryptoPro>("gost-crypto"),
    checksum("adler32", checksums::adler32),
    checksum("crc32", checksums::crc32),
    checksum("crc32b", checksums::crc32b),
    checksum("crc32c", checksums::crc32c),
    checksum("fnv132", checksums::fnv32::<false>),
    checksum("fnv1a32", checksums::fnv32::<true>),
    checksum("fnv164", checksums::fnv64::<false>),
    checksum("fnv1a64", checksums::fnv64::<true>),
    checksum("joaat", checksums::joaat),
    checksum("murmur3a", checksums::murmur3a),
    checksum("murmur3c", checksums::murmur3c),
    checksum("murmur3f", checksums::murmur3f),
    checksum("xxh32", checksums::xxh32),
    checksum("xxh64", checksums::xxh64),
    checksum("xxh3", checksums::xxh3),
    checksum("xxh128", checksums::xxh128),
    haval::<128, 3>("haval128,3"),
    haval::<160, 3>("haval160,3"),
    haval::<192, 3>("haval192,3"),
    haval::<224, 3>("haval224,3"),
    haval::<256, 3>("haval256,3"),
    haval::<128, 4>("haval128,4"),
    haval::<160, 4>("haval160,4"),
    haval::<192, 4>("haval192,4"),
    haval::<224, 4>("haval224,4"),
    haval::<256, 4>("haval256,4"),
    haval::<128, 5>("haval128,5"),
    haval::<160, 5>("haval160,5"),
    haval::<192, 5>("haval192,5"),
    haval::<224, 5>("haval224,5"),
    haval::<256, 5>("haval256,5"),
];

impl Algorithm {
    pub(crate) fn find(name: &[u8]) -> Option<&'static Self> {
        ALGORITHMS.iter().find(|algorithm| name.eq_ignore_ascii_case(algorithm.name.as_bytes()))
    }

    pub(crate) fn require(name: &[u8]) -> Result<&'static Self> {
        Self::find(name).ok_or_else(|| value_error!(1, "must be a valid hashing algorithm"))
    }
}

pub(crate) fn spell(digest: &[u8], binary: bool) -> Str {
    if binary { digest.into() } else { StrBuf::hexadecimal(digest).finish() }
}
