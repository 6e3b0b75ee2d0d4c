<?php
date_default_timezone_set('America/New_York');
$phrases = [
    'noon tomorrow', 'tomorrow noon', 'yesterday 14:00', 'next week', 'last week', 'this week', 'friday next week',
    'next week friday', 'sunday this week', 'last friday', 'next friday', 'this friday', 'friday', '2 fridays ago',
    'first day of next month', 'last day of february 2024', 'last day of +1 month noon', 'second monday of march',
    'last sunday of next month', '+3 weekdays', '-7 weekdays', '10:00 next weekday', '+1 month', '+24 hours',
    '-90 minutes', '1 year 2 months ago', '+1500 ms', 'midnight', 'back of 7pm', '2021-03-14 02:30', '2021-11-07 01:30',
    '2021-11-07 01:30 +1 hour', '2020-02-30', '2020W101', '2020.123', 'May 18 5:01pm', '6 Jan 21', 'June 2008', 'march',
    'Sat, 13 Mar 2010 11:30:59 -0800', '2006-12-12T10:00:00.5Z', '1/2', '22.49.12.42 GMT', '19970523091528', '@86400.25',
    '2020-06-01 12:00 Europe/Oslo', '2020-06-01 EDT', '10:00:00 monday', '12/25/2006 5pm', '1 Monday December 2008',
    'Mon May 15 2006 12:50:37', '11 Oct', '14 III 1879', 'nonsense', '25:00',
];
foreach (['2021-01-31 10:20:30', '2021-03-13 12:00:00'] as $start) {
    $base = new DateTimeImmutable($start);
    foreach ($phrases as $phrase) {
        $timestamp = strtotime($phrase, $base->getTimestamp());
        echo $phrase, ': ', $timestamp === false ? 'false' : date('D c', $timestamp), ' | ';
        try {
            echo $base->modify($phrase)->format('Y-m-d H:i:s.v T'), "\n";
        } catch (DateMalformedStringException $error) {
            echo $error->getMessage(), "\n";
        }
    }
}
