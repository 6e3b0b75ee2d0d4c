<?php
// Fills cache/ with the templates as PHP, so that `--include cache` compiles them.

require __DIR__ . '/bootstrap.php';

foreach (glob(__DIR__ . '/templates/*') as $template) {
    view()->load(basename($template));
}
