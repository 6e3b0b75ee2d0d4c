<?php
$list = [1];
$list[] = &$list;
var_dump(json_encode($list), json_last_error_msg());
echo json_encode(['é/' => 10.0, 'bad' => "\xff"], JSON_PRESERVE_ZERO_FRACTION | JSON_INVALID_UTF8_SUBSTITUTE), "\n";
foreach (['[1}', '"\ud83d"', "\"a\n\"", '[[1]]', '{"1":-0,"":12345678901234567890}'] as $json) {
    try {
        var_dump(json_decode($json, true, 2, JSON_THROW_ON_ERROR | JSON_BIGINT_AS_STRING));
    } catch (JsonException $error) {
        echo $error->getCode(), ' ', $error->getMessage(), "\n";
    }
}
