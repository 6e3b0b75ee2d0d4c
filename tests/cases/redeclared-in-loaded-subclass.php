<?php
// A parent's hot code reaches the properties that a subclass, which is loaded at run time, declares again.
class Base {
    protected $list = [];
    protected int $count = 0;
    protected readonly int $fixed;
    public function run(): array {
        for ($round = 0; $round < 3; $round++) {
            $this->list[] = $this->count * 2;
            $this->count = '1' . $round;
            try { $this->fixed = $round; } catch (Error $error) { echo $error->getMessage(), "\n"; }
        }
        return [$this->list, $this->count, $this->fixed];
    }
}
eval('class Wider extends Base { public $list = [7]; public int $count = 4; public readonly int $fixed; }
class Hooked extends Base { protected int $count = 1 { get => $this->count + 100; } }');
foreach (['Base', 'Wider', 'Hooked'] as $class) echo json_encode((new $class())->run()), "\n";
