<?php
abstract class Shape {
    private $sides = 4;
    abstract function area(): int;
    function describe(string $word) {
        $result = eval('$word .= "!"; $added = $this->sides; return static::class;');
        return "$result $word $added {$this->area()}";
    }
}
class Refusal extends Exception {}

eval('final class Square extends Shape { function area(): int { return 9; } }
function numbers() { try { yield 1; yield from [2, 3]; throw new Refusal("done"); } finally { echo "finally\n"; } }');
echo (new Square)->describe('hi'), "\n";
try {
    foreach (numbers() as $number) echo $number, "\n";
} catch (Refusal $refusal) {
    echo $refusal->getMessage(), ' on line ', $refusal->getLine(), "\n";
}
foreach (['1 +', 'class A { final final function f() {} }'] as $code) {
    try {
        eval($code);
    } catch (CompileError $error) {
        echo $error::class, "\n";
    }
}
var_dump(count(array_unique(array_map(fn() => get_class(eval('return new class {};')), [1, 2]))));
