//! bcrypt, in the four variants that stored hashes have. The libraries refuse the two that answer an old fault.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use blowfish::Blowfish;

pub(super) static BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::BCRYPT,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::RequireNone),
);

/// `setting` starts like `$2y$12$`, followed by 22 characters of salt.
pub(super) fn encrypt(password: &[u8], setting: &[u8]) -> Option<Vec<u8>> {
    let (prefix, salt) = setting.get(..29)?.split_at(7);
    let [b'$', b'2', variant @ (b'a' | b'b' | b'x' | b'y'), b'$', tens @ b'0'..=b'3', ones @ b'0'..=b'9', b'$'] =
        *prefix
    else {
        return None;
    };
    let cost = Some((tens - b'0') * 10 + (ones - b'0')).filter(|cost| (4..=31).contains(cost))?;
    let salt = BASE64.decode(salt).ok()?;
    let correct: Vec<u8> = password.iter().copied().chain([0]).cycle().take(72).collect();
    // The fault extended each byte's sign over the bytes before it in its word.
    let extend = |word: &[u8]| word.iter().fold(0, |bits, &byte| bits << 8 | byte as i8 as u32).to_be_bytes();
    let faulty: Vec<u8> = correct.chunks(4).flat_map(extend).collect();
    let key = if variant == b'x' { &faulty } else { &correct };
    // `2a` flips a bit for the keys that the fault would make collide with others.
    let mut first_key = key.clone();
    first_key[1] ^=
        u8::from(variant == b'a' && faulty == correct && correct.chunks(4).any(|word| !word[1..].is_ascii()));

    let mut state = Blowfish::bc_init_state();
    state.salted_expand_key(&salt, &first_key);
    for _ in 0..1u64 << cost {
        state.bc_expand_key(key);
        state.bc_expand_key(&salt);
    }
    let encipher =
        |block: &[[u8; 4]; 2]| (0..64).fold(block.map(u32::from_be_bytes), |halves, _| state.bc_encrypt(halves));
    let blocks = b"OrpheanBeholderScryDoubt".as_chunks().0.as_chunks().0;
    let digest: Vec<u8> = blocks.iter().flat_map(encipher).flat_map(u32::to_be_bytes).collect();
    Some([prefix, BASE64.encode(salt).as_bytes(), BASE64.encode(&digest[..23]).as_bytes()].concat())
}
