<?php
// A compile-time deprecation reaches the handler after the early declarations.
set_error_handler(function ($level, $message) {
    var_dump(class_exists('Late', false), function_exists('late'));
});
eval('class Late { function f(int $n = null) {} } function late() {}');
