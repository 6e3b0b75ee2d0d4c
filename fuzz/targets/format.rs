//! Any text can be the format of `sprintf`, `sscanf`, `pack` or `unpack`.
#![no_main]

libfuzzer_sys::fuzz_target!(|format: &[u8]| php2rs_fuzz::check(|| php2rs::php! { [format]
    $values = [7, -1.5, "text", PHP_INT_MIN, 1e300, null, 40, NAN];
    $subject = "12 apples, -3.5e2 0x1f and more";
    $calls = ["sprintf" => [$format, ...$values], "pack" => [$format, ...$values]];
    foreach ($calls + ["sscanf" => [$subject, $format], "unpack" => [$format, $subject]] as $function => $arguments) {
        try {
            $function(...$arguments);
        } catch (ValueError | ArgumentCountError) {
        }
    }
    return sprintf("%s", $format) === $format;
}));
