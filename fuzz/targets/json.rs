//! `json_validate` agrees with `json_decode`, and what that gives survives a round trip.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| php2rs_fuzz::check(|| php2rs::php! { [text]
    json_decode($text, flags: JSON_BIGINT_AS_STRING | JSON_INVALID_UTF8_SUBSTITUTE);
    json_encode($text, JSON_INVALID_UTF8_IGNORE | JSON_NUMERIC_CHECK);
    $value = json_decode($text, true);
    if ((json_last_error() === JSON_ERROR_NONE) !== json_validate($text)) {
        return false;
    }
    // A number too large for a float cannot be encoded.
    $again = json_encode($value, JSON_PRESERVE_ZERO_FRACTION | JSON_THROW_ON_ERROR);
    return json_decode($again, true) === $value;
}));
