<?php
array_walk_recursive($_FILES, function (&$value) {
    if (is_string($value) && is_uploaded_file($value)) {
        $value = 'upload ' . md5_file($value);
    }
});
$server = array_intersect_key($_SERVER, array_flip([
    'REQUEST_METHOD', 'QUERY_STRING', 'REQUEST_URI', 'CONTENT_TYPE', 'PHP_AUTH_USER', 'PHP_AUTH_PW', 'HTTP_X_NOTE',
]));
// nginx passes an empty type for a request that has none.
if (($server['CONTENT_TYPE'] ?? null) === '') {
    unset($server['CONTENT_TYPE']);
}
ksort($server);
$parsed = isset($_GET['parse']) ? request_parse_body() : null;
$input = file_get_contents('php://input');
$all = compact('server', 'parsed') + [
    'get' => $_GET,
    'post' => count($_POST) > 100 ? count($_POST) : $_POST,
    'cookie' => $_COOKIE,
    'files' => $_FILES,
    'request' => count($_REQUEST) > 100 ? count($_REQUEST) : $_REQUEST,
    'input' => strlen($input) > 200 ? md5($input) : $input,
    'filtered' => filter_input(INPUT_GET, 'n', FILTER_VALIDATE_INT),
    'note' => getallheaders()['X-Note'] ?? null,
    'error' => error_get_last()['message'] ?? null,
];
foreach (array_filter($all) as $name => $value) {
    echo "$name ", json_encode($value, JSON_UNESCAPED_SLASHES | JSON_INVALID_UTF8_SUBSTITUTE), "\n";
}
