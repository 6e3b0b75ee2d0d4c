<?php
// Records EUC-TW, which encoding_rs lacks: `php -n euc-tw.php > EUC-TW.txt`. Each run is a code and its characters.

$exceptions = '';
foreach (['', "\x8e\xa2", "\x8e\xae"] as $plane) {
    foreach (range(0xa1, 0xfe) as $row) {
        $last = 0;
        foreach (range(0xa1, 0xfe) as $cell) {
            if (mb_check_encoding($code = $plane . chr($row) . chr($cell), 'EUC-TW')) {
                $char = mb_convert_encoding($code, 'UTF-8', 'EUC-TW');
                echo $cell === $last + 1 ? '' : "\nboth " . bin2hex($code) . ' ', $char;
                $usual = mb_convert_encoding($char, 'EUC-TW', 'UTF-8');
                $exceptions .= $usual === $code ? '' : sprintf("encode %x 1 %s\n", mb_ord($char), bin2hex($usual));
                $last = $cell;
            }
        }
    }
}
echo "\n", $exceptions;
