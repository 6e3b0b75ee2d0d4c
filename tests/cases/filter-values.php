<?php
$inputs = [
    FILTER_VALIDATE_INT => [' 42 ', '042', '9223372036854775808', '-0'],
    FILTER_VALIDATE_FLOAT => ['1e3', '.5', '1e', '1,000'],
    FILTER_VALIDATE_BOOL => ['Yes', 'off', 'maybe'],
    FILTER_VALIDATE_EMAIL => ['a.b+c@example.org', 'a..b@example.org', 'a@localhost', '"a@b"@example.org'],
    FILTER_VALIDATE_URL => ['https://example.org/a?b', 'example.org', 'http://-a.example'],
    FILTER_VALIDATE_IP => ['192.0.2.1', '1.2.3', '01.2.3.4', '2001:db8::1'],
    FILTER_SANITIZE_SPECIAL_CHARS => ['<a href="x">'],
];
foreach ($inputs as $filter => $values) {
    echo json_encode(filter_var($values, $filter, FILTER_REQUIRE_ARRAY | FILTER_NULL_ON_FAILURE)), "\n";
}
var_dump(filter_var('12', FILTER_VALIDATE_INT, ['options' => ['max_range' => 10, 'default' => 3]]));
