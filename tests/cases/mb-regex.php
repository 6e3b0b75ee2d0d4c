<?php
function show(mixed ...$values) { echo json_encode($values, JSON_UNESCAPED_UNICODE), "\n"; }
show(mb_ereg('(a)|(b)()', 'b', $found), $found);
show(mb_eregi('(?<first>É+)(x)?(?<rest>\w*)', 'caféé語!', $found), $found);
show(mb_ereg_match('b', 'ab'), mb_ereg_match('A', 'ab', 'i'), mb_ereg('a', "a\xff"));
show(mb_ereg_replace('(a)|b', '[\0|\1|\2|\k<1>|\k<x>]', 'ab'), mb_ereg_replace('x*', '-', 'axb'));
show(mb_ereg_replace_callback('(\d)(x)?', fn ($found) => json_encode($found), 'a１b2'));
foreach (['pr', 'r', 'm', 's'] as $options) {
    show(mb_ereg_replace('^.', '<', "a\nb\n", $options), mb_ereg_replace('.', 'x', "a\n", $options));
}
$patterns = ['\h', '[\H]', '[[:punct:]]', '[[:xdigit:]]', '[a-z&&[^b]]', '[a[0-9]]', '[+|~-]', '[]a]', '\u0061', '\p{Hiragana}',
    '\p{^Alpha}', 'a{,2}b', '(?m:.)$', '\xe3\x81\x82', '\Qa'];
foreach ($patterns as $pattern) {
    show($pattern, mb_ereg_replace($pattern, '#', "aab1５ \$+-]あ。éQa\n", 'r'));
}
show(mb_split('\s+', "one 二\u{3000}three"), mb_split(',', 'a,b,,', 2), mb_split('x*', 'axb'));
show(@mb_ereg('(', 'a'), error_get_last()['message']);

mb_ereg_search_init('é1 語22', '(\D)(\d+)');
while ($position = mb_ereg_search_pos()) {
    show($position, mb_ereg_search_getregs(), mb_ereg_search_getpos());
}

// The second byte of 表 is a backslash.
mb_regex_encoding('Shift_JIS');
$text = mb_convert_encoding('a表\\b', 'SJIS');
show(mb_regex_encoding(), array_map('bin2hex', mb_split('\\\\', $text)), bin2hex(mb_ereg_replace('(\w)', '<\1>', $text)));
