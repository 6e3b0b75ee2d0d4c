<?php
ini_set('display_errors', '0');
register_shutdown_function(function () {
    echo error_get_last()['message'], "\n";
    exit(0);
});
set_time_limit(1);
for ($count = 0; ; $count++) {
}
