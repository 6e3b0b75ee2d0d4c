<?php
$text = "Ünïcödé straße ΟΔΟΣ 日本語";
echo mb_strlen($text), ' ', mb_strwidth($text), ' ', mb_substr($text, -3, 2), ' ', mb_stripos($text, 'STRA'), "\n";
foreach ([MB_CASE_UPPER, MB_CASE_LOWER, MB_CASE_TITLE, MB_CASE_FOLD] as $mode) {
    echo mb_convert_case($text, $mode), "\n";
}
foreach (['UTF-16LE', 'UTF-32', 'UTF-7', 'ISO-8859-1', 'SJIS', 'EUC-JP', 'ISO-2022-JP', 'GB18030', 'BIG-5', 'UHC'] as $name) {
    $bytes = mb_convert_encoding('a 日本', $name, 'UTF-8');
    echo $name, ' ', bin2hex($bytes), ' ', mb_convert_encoding($bytes, 'UTF-8', $name), "\n";
}
echo mb_strimwidth($text, 18, 7, '…'), mb_str_pad('é', 4, '·', STR_PAD_BOTH), mb_trim("\u{3000}x "), mb_scrub("a\xffb"), "\n";
echo mb_detect_encoding("caf\xe9", ['UTF-8', 'ISO-8859-1']), ' ', mb_encode_mimeheader("Re: $text"), "\n";
echo bin2hex(iconv('UTF-8', 'Windows-1250', 'żółć')), iconv('UTF-8', 'ASCII//IGNORE', 'aéb'), iconv_substr($text, 1, 3), "\n";
echo iconv_mime_decode('=?ISO-8859-1?Q?caf=E9?= noir'), "\n";
$family = "e\u{301}👨‍👩‍👧x";
echo grapheme_strlen($family), grapheme_substr($family, 1, 1), grapheme_strpos($family, 'x'), grapheme_extract($family, 4, GRAPHEME_EXTR_MAXBYTES), "\n";
echo bin2hex(Normalizer::normalize($family[0] . "\u{301}")), Normalizer::normalize('ﬁ²', Normalizer::NFKC), "\n";
