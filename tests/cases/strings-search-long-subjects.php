<?php
mt_srand(7);
$sum = '';
foreach ([0, 1, 5, 127, 128, 300, 4095, 4100, 9000] as $length) {
    foreach (['a', 'aB', 'ab, ', 'abcdefghijklmnop'] as $letters) {
        $pick = fn (int $count) => implode(array_map(fn () => $letters[mt_rand(0, strlen($letters) - 1)], array_fill(0, $count, 0)));
        $text = $pick($length);
        foreach ([$pick(1), $pick(2), $pick(3), $pick(12), substr($text, -9) ?: 'x', substr($text, 0, 20) ?: 'x', 'aaab'] as $needle) {
            $sum = md5($sum . json_encode([
                strpos($text, $needle), strrpos($text, $needle), stripos($text, strtoupper($needle)), substr_count($text, $needle),
                explode($needle, $text), explode($needle, $text, 3), explode($needle, $text, -1), str_repeat($needle, $length % 50),
            ]));
        }
    }
    echo $length, ' ', $sum, "\n";
}
foreach ([0.1, 0.0001, 0.00001, 1 / 3, 0.1 + 0.2, 12345678901234.5, 1234567890123.4, 99999999999999.9, 0.00012345678901234] as $float) {
    echo $float, ' ', json_encode($float), "\n";
}
