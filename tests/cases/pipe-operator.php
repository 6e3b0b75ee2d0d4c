<?php
function twice(string $text): string { echo "twice\n"; return $text . $text; }
function grow(&$text) {}

var_dump('ab' |> twice(...) |> 'strtoupper' |> (fn($text) => "<$text>") |> strlen(...));
var_dump(1 + 2 |> strval(...) === '3');
try {
    'a' |> grow(...);
} catch (Error $error) {
    echo $error->getMessage(), "\n";
}
