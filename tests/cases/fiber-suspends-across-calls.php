<?php
function numbers() { yield Fiber::suspend('in a generator'); }

$fiber = new Fiber(function (string $first) {
    try {
        echo implode(',', array_map(fn($item) => Fiber::suspend($item), [$first, 'b'])), "\n";
        foreach (numbers() as $number) echo $number, "\n";
        try {
            Fiber::suspend();
        } catch (Exception $exception) {
            echo implode(' ', array_column(debug_backtrace(), 'class')), "\n";
        }
        Fiber::suspend();
    } finally {
        echo "unwound\n";
    }
});
echo $fiber->start('a'), $fiber->resume(1), "\n";
echo $fiber->resume(2), "\n";
$fiber->resume(3);
$fiber->throw(new Exception);
unset($fiber);
echo "end\n";
