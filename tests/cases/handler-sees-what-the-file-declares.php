<?php
// A compile-time deprecation reaches the handler after an included file's early declarations, but before eval's.
set_error_handler(function () {
    var_dump(class_exists('Included', false), class_exists('Evaluated', false));
});
$file = tempnam(sys_get_temp_dir(), 'case');
file_put_contents($file, '<?php class Included { function f(int $n = null) {} }');
include $file;
unlink($file);
eval('class Evaluated { function f(int $n = null) {} }');
