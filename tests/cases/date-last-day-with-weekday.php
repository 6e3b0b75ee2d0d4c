<?php
foreach (['last day of next month monday', 'monday last day of', 'first day of next month monday', 'last day of this month last monday'] as $phrase) {
    foreach (['2021-01-31', '2021-03-01', '2021-05-28', '2021-08-30'] as $day) {
        echo (new DateTime($day))->modify($phrase)->format('m-d ');
    }
    echo $phrase, "\n";
}
date_default_timezone_set('Asia/Kolkata');
echo gettimeofday()['minuteswest'], "\n";
ini_set('error_log', $log = tempnam(sys_get_temp_dir(), 'log'));
error_log('entry');
echo substr(file_get_contents($log), 22);
unlink($log);
