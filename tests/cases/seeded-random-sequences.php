<?php
use Random\Engine;
use Random\Randomizer;

mt_srand(3);
$list = range(1, 8);
shuffle($list);
echo json_encode([mt_rand(), rand(1, 100), mt_rand(0, PHP_INT_MAX), str_shuffle('abcdef'), array_rand($list, 3), $list]), "\n";

foreach ([new Engine\Mt19937(7), new Engine\PcgOneseq128XslRr64(7), new Engine\Xoshiro256StarStar(7)] as $engine) {
    $random = new Randomizer($engine);
    echo json_encode([$random->getInt(-5, 500), $random->getFloat(1, 9), $random->getBytesFromString('abc', 9)]), "\n";
    var_dump(unserialize(serialize($random))->nextInt() === $random->nextInt());
}
