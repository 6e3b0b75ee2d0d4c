<?php
function expand(string $text): string {
    return preg_replace_callback('/\((?<inner>(?:[^()]|(?R))*)\)/', fn($match) => '[' . expand($match['inner']) . ']', $text);
}
echo expand('a(b(c)d(e))f(g)'), "\n";
echo json_encode([preg_split('//u', 'añb'), preg_replace('/x*/', '${0}-', 'axb')]), "\n";
preg_match_all('/(a)(b)?/', 'ab a', $matches, PREG_SET_ORDER | PREG_UNMATCHED_AS_NULL);
echo json_encode($matches), "\n";
$long = str_repeat('é', 600);
var_dump(preg_match('/./u', $long, $match, 0, 2), preg_match('/./u', $long, $match, 0, 1), preg_last_error_msg());
$long[1198] = "\xff";
var_dump(preg_match('/./u', $long), preg_last_error_msg());
