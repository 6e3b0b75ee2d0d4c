<?php
// Hot arithmetic guesses that elements and properties hold numbers. Each wrong guess must give what PHP gives, once.
set_error_handler(function (int $level, string $message) { echo "[$message] "; });
class Point { public float $x = 1.5; public int $count = 3; public $any = 2; public int $unset; }
class Magic { public function __get(string $name) { echo "get "; return 7; } }

function mix(array $rows, $point): void {
    foreach ($rows as $key => $row) {
        try {
            echo json_encode([$row[0] + $row[1] * 2, $row[0] % $row[1], $row[0] / $row[1], $rows[$key][0] < $point->any]);
            echo json_encode([$point->x * $point->count - $row[0], ($row[0] << $row[1]) === 8, $row[$key - $key] == 1 + $point->any]);
        } catch (Error $error) {
            echo $error->getMessage();
        }
        echo "\n";
    }
}
$shared = 4;
$rows = [[1, 3], [PHP_INT_MAX, 2], [1.5, 2], ['3', '2'], [4, 0], [4, -1], [&$shared, 2], [null, true], [5], ['x', 1], [[], 1]];
foreach ([new Point(), new Magic(), null] as $point) mix($rows, $point);

function tests($object, array $list): void {
    for ($round = 0; $round < 2; $round++) {
        var_dump($object->any === 2, null === $object->any, $list[0] === 'a', $list[1] ? 1 : 0, $list[2] instanceof Countable, !$list[9], empty($list[1]));
    }
}
tests(new Point(), ['a', NAN, new ArrayObject()]);
tests(new Magic(), ['ab', '0', 'Countable']);
