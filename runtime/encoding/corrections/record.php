<?php
// Records where PHP maps an encoding otherwise than php2rs does. Empty the encoding's file here and rebuild, and then:
//
//   php2rs run --interpret record.php SJIS > /tmp/ours.json
//   php -n record.php SJIS /tmp/ours.json > SJIS.txt

$encoding = $argv[1];
mb_substitute_character('none');
$maps = [];
$triples = stripos($encoding, 'euc') === 0 && str_contains($encoding, 'JP') ? range(0x8fa1a1, 0x8ffefe) : [];
foreach ([...range(1, 0xff), ...range(0x8140, 0xfefe), ...$triples] as $code) {
    $bytes = ltrim(pack('N', $code), "\0");
    $is_char = mb_check_encoding($bytes, $encoding) && strlen($text = mb_convert_encoding($bytes, 'UTF-16BE', $encoding)) === 2;
    $maps['decode'][$code] = $is_char ? unpack('n', $text)[1] : 0;
}
foreach ([...range(1, 0xd7ff), ...range(0xe000, 0xffff)] as $point) {
    $maps['encode'][$point] = hexdec(bin2hex(mb_convert_encoding(pack('n', $point), $encoding, 'UTF-16BE')));
}
if ($argc < 3) {
    exit(json_encode($maps));
}

$ours = json_decode(file_get_contents($argv[2]), true);
foreach ($maps as $direction => $map) {
    $end = 0;
    foreach (array_diff_assoc($map, $ours[$direction]) as $first => $target) {
        if ($first >= $end) {
            for ($end = $first + 1; ($map[$end] ?? -1) === ($target ? $target + $end - $first : 0); $end++);
            printf("%s %x %x %x\n", $direction, $first, $end - $first, $target);
        }
    }
}
