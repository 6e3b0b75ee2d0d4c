//! The DES forms of `crypt`. Their salt changes the cipher itself, so no library's DES will do.

use std::sync::LazyLock;

use super::crypt::DIGITS;

const KEY_CHOICE: [u8; 56] = [
    57, 49, 41, 33, 25, 17, 9, 1, 58, 50, 42, 34, 26, 18, 10, 2, 59, 51, 43, 35, 27, 19, 11, 3, 60, 52, 44, 36, 63, 55,
    47, 39, 31, 23, 15, 7, 62, 54, 46, 38, 30, 22, 14, 6, 61, 53, 45, 37, 29, 21, 13, 5, 28, 20, 12, 4,
];
const ROUND_CHOICE: [u8; 48] = [
    14, 17, 11, 24, 1, 5, 3, 28, 15, 6, 21, 10, 23, 19, 12, 4, 26, 8, 16, 7, 27, 20, 13, 2, 41, 52, 31, 37, 47, 55, 30,
    40, 51, 45, 33, 48, 44, 49, 39, 56, 34, 53, 46, 42, 50, 36, 29, 32,
];
const SCATTER: [u8; 32] = [
    16, 7, 20, 21, 29, 12, 28, 17, 1, 15, 23, 26, 5, 18, 31, 10, 2, 8, 24, 14, 32, 27, 3, 9, 19, 13, 30, 6, 22, 11, 4,
    25,
];

/// Each word is one row of a box, a column to a digit.
const BOXES: [[u64; 4]; 8] = [
    [0xe4d1_2fb8_3a6c_5907, 0x0f74_e2d1_a6cb_9538, 0x41e8_d62b_fc97_3a50, 0xfc82_4917_5b3e_a06d],
    [0xf18e_6b34_972d_c05a, 0x3d47_f28e_c01a_69b5, 0x0e7b_a4d1_58c6_932f, 0xd8a1_3f42_b67c_05e9],
    [0xa09e_63f5_1dc7_b428, 0xd709_346a_285e_cbf1, 0xd649_8f30_b12c_5ae7, 0x1ad0_6987_4fe3_b52c],
    [0x7de3_069a_1285_bc4f, 0xd8b5_6f03_472c_1ae9, 0xa690_cb7d_f13e_5284, 0x3f06_a1d8_945b_c72e],
    [0x2c41_7ab6_853f_d0e9, 0xeb2c_47d1_50fa_3986, 0x421b_ad78_f9c5_630e, 0xb8c7_1e2d_6f09_a453],
    [0xc1af_9268_0d34_e75b, 0xaf42_7c95_61de_0b38, 0x9ef5_28c3_704a_1db6, 0x432c_95fa_be17_608d],
    [0x4b2e_f08d_3c97_5a61, 0xd0b7_491a_e35c_2f86, 0x14bd_c37e_af68_0592, 0x6bd8_14a7_950f_e23c],
    [0xd284_6fb1_a93e_50c7, 0x1fd8_a374_c56b_0e92, 0x7b41_9ce2_06ad_f358, 0x21e7_4a8d_fc90_356b],
];

/// What each box gives for each input, already scattered.
static OUTPUTS: LazyLock<[[u32; 64]; 8]> = LazyLock::new(|| {
    let output = |index: usize, input: usize| {
        let digit = BOXES[index][input >> 4 & 2 | input & 1] >> (60 - 4 * (input >> 1 & 15)) & 15;
        permute(digit << (28 - 4 * index), 32, SCATTER) as u32
    };
    std::array::from_fn(|index| std::array::from_fn(|input| output(index, input)))
});

/// Picks bits of a `width`-bit number, which are counted from 1 at the top.
fn permute(bits: u64, width: u8, choice: impl IntoIterator<Item = u8>) -> u64 {
    choice.into_iter().fold(0, |chosen, position| chosen << 1 | bits >> (width - position) & 1)
}

fn encipher(block: u64, key: u64, salt: u32, times: u32) -> u64 {
    let (mut halves, swapped) = (permute(key, 64, KEY_CHOICE), u64::from(salt.reverse_bits() >> 8));
    let keys = [1, 1, 2, 2, 2, 2, 2, 2, 1, 2, 2, 2, 2, 2, 2, 1].map(|shift| {
        let rotate = |half: u64| (half << shift | half >> (28 - shift)) & 0xfff_ffff;
        halves = rotate(halves >> 28) << 28 | rotate(halves & 0xfff_ffff);
        permute(halves, 56, ROUND_CHOICE)
    });
    let initial = |index: u8| [58, 60, 62, 64, 57, 59, 61, 63][usize::from(index / 8)] - 8 * (index % 8);
    let (block, outputs) = (permute(block, 64, (0..64).map(initial)), &*OUTPUTS);
    let (mut left, mut right) = ((block >> 32) as u32, block as u32);
    for _ in 0..times {
        for key in keys {
            let wide = (0..8).fold(0, |wide, index| wide << 6 | u64::from(right.rotate_left(4 * index + 5) & 63));
            let difference = (wide ^ wide >> 24) & swapped;
            let input = wide ^ (difference << 24 | difference) ^ key;
            (left, right) = (
                right,
                (0..8).fold(left, |sum, index| sum ^ outputs[index][(input >> (42 - 6 * index)) as usize % 64]),
            );
        }
        (left, right) = (right, left);
    }
    let block = u64::from(left) << 32 | u64::from(right);
    (0..64).fold(0, |restored, index| restored | (block >> (63 - index) & 1) << (64 - initial(index)))
}

/// `setting` is two digits of salt, or `_` with four digits each of count and salt.
pub(super) fn encrypt(password: &[u8], setting: &[u8]) -> Option<Vec<u8>> {
    let number = |digits: &[u8]| {
        digits.iter().try_rfold(0, |number, &digit| Some(number << 6 | memchr::memchr(digit, DIGITS)? as u32))
    };
    let mut parts = password
        .chunks(8)
        .map(|part| u64::from_be_bytes(std::array::from_fn(|index| part.get(index).map_or(0, |byte| byte << 1))));
    let (key, is_extended) = (parts.next().unwrap_or(0), setting.starts_with(b"_"));
    let setting = setting.get(..if is_extended { 9 } else { 2 })?;
    let digest = if is_extended {
        let times = number(&setting[1..5]).filter(|&times| times > 0)?;
        encipher(0, parts.fold(key, |key, part| encipher(key, key, 0, 1) ^ part), number(&setting[5..])?, times)
    } else {
        encipher(0, key, number(setting)?, 25)
    };
    let digits = (0..11).rev().map(|place| DIGITS[(u128::from(digest) << 2 >> (6 * place)) as usize % 64]);
    Some(setting.iter().copied().chain(digits).collect())
}
