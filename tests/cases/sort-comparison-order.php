<?php
mt_srand(1);
foreach ([2, 3, 5, 6, 7, 16, 17, 100, 1024] as $size) {
    $values = array_map(fn () => mt_rand(0, $size), range(1, $size));
    $asked = '';
    usort($values, function ($left, $right) use (&$asked) {
        $asked .= "$left,$right ";
        return $left <=> $right;
    });
    echo $size, ' ', crc32($asked), "\n";
}

$values = range(1, 40);
usort($values, fn () => mt_rand(-1, 1));
echo implode(' ', $values), "\n";

$mixed = ['b', 10, '9', 9.5, true, null, '1e1', 'a', [], -0.0, 0];
sort($mixed);
echo json_encode($mixed), "\n";

$ties = ['x' => 1, 'y' => 0.0, 'z' => 1.0, 'w' => -0.0];
arsort($ties);
echo implode(' ', array_keys($ties)), "\n";
