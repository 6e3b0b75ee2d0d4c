//! What `unserialize` accepts can be shown, serialized and collected.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| php2rs_fuzz::check(|| php2rs::php! { [text]
    $value = unserialize($text);
    print_r($value, true);
    $again = serialize($value);
    unset($value);
    gc_collect_cycles();
    return $again !== "";
}));
