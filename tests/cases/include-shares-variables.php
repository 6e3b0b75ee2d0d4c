<?php
function render(string $name) {
    $file = __DIR__ . '/include-shares-variables.' . strrev('cni');
    var_dump(include $file, include_once $file, $greeting, @include "$file.absent");
}

render('Ada');
var_dump(isset($greeting), count(get_included_files()));
try {
    @require __DIR__ . '/absent.php';
} catch (Error $error) {
    echo substr($error->getMessage(), 0, 23), "\n";
}
