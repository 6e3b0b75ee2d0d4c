//! Any text can be read as a date, an interval or a zone. Text before a tab is the format of the rest.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| php2rs_fuzz::check(|| php2rs::php! { [text]
    [$format, $rest] = explode("\t", $text . "\t");
    date_parse($text);
    date_parse_from_format($format, $rest);
    timezone_open(strtr($text, "\0", " "));
    $start = new DateTimeImmutable("2024-03-31 01:30 Europe/Paris");
    foreach ([date_create($text), date_create_from_format($format, $rest)] as $date) {
        if ($date) {
            $date->format($format);
            $start->add($start->diff($date));
        }
    }
    $start->sub(new DateInterval($format))->format("c");
    return true;
}));
