<?php
class Day extends DateTimeImmutable
{
    protected $label = 'day';
}

$day = new Day('2024-01-31 23:59:59.5', new DateTimeZone('Europe/Oslo'));
$later = $day->add(new DateInterval('P1M2DT3H'));
echo get_class($later), ' ', $later->format(DATE_RFC2822), ' ', $later->format('N jS z t L o-W e T I U'), "\n";
echo json_encode([$day, $day->diff($later), $later->diff($day)->format('%R %m %d %h %a')]), "\n";
echo str_replace("\0", '~', serialize($day)), "\n";
var_dump(unserialize(serialize($day)) == $day, $day < $later, array_keys(get_object_vars(new DateInterval('P1D'))));
foreach (new DatePeriod($day, DateInterval::createFromDateString('next monday'), 2, DatePeriod::EXCLUDE_START_DATE) as $i => $date) {
    echo $i, ' ', $date->format('c'), "\n";
}
echo Day::createFromFormat('!d/m/y g:i a', '05/06/07 12:09 am')->format('c'), "\n";
var_dump(Day::createFromFormat('Y-m-d', '2020-01'), Day::getLastErrors()['errors']);
echo gmdate('e T c', -1), ' ', date('Y-m-d', mktime(0, 0, 0, 14, 0, 2023)), "\n";
