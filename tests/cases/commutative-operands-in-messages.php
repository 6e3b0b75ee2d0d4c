<?php
function show($operation) {
    try {
        var_dump($operation([], 3));
    } catch (TypeError $error) {
        echo $error->getMessage(), "\n";
    }
}

show(fn ($array, $int) => 2 * $array);
show(fn ($array, $int) => 1 ^ [$array][0]);
show(fn ($array, $int) => abs($int) & $array);
show(fn ($array, $int) => $int | $array);
show(fn ($array, $int) => 2 + $array);
show(fn ($array, $int) => ($int += 2) * $int);
show(fn ($array, $int) => $int++ * $int);
