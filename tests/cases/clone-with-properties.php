<?php
final class Point {
    public function __construct(public readonly int $x, public readonly int $y = 2) {}
    public function __clone() { echo "cloned at $this->x\n"; }
    public function withX($x): static { return clone($this, ['x' => $x]); }
}

$point = new Point(1);
print_r([$point->withX('5'), $point]);
foreach ([fn() => clone($point, ['x' => 3]), fn() => $point->withX('five')] as $attempt) {
    try {
        $attempt();
    } catch (Error $error) {
        echo $error->getMessage(), "\n";
    }
}
