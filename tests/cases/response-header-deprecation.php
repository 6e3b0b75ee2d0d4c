<?php
set_error_handler(function (int $level, string $message, string $file, int $line) { echo "$line: $message\n"; });
eval('function reads() { isset($http_response_header); return $http_response_header[0]; }
function assigns() { $http_response_header = []; return $http_response_header; }
function takes($http_response_header) { return $http_response_header; }
function updates() { $http_response_header .= 1; return $http_response_header; }
function walks() { foreach ([] as $http_response_header); }
function imports() { global $http_response_header; }
function passes() { unknown($http_response_header); }');
