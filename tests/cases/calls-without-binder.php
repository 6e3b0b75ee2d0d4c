<?php
// Calls that skip the binder must count, default, check and release their arguments as any other.
interface Named {}
class Loud implements Named {
    public function __construct(public $name = 'loud') {}
    public function __destruct() { echo "free $this->name\n"; }
}
class Base {
    const LIMIT = 5;
    public $items = [];
    public static function make(int $limit = self::LIMIT, ?float $ratio = 1, ...$rest) { return [static::class, func_num_args(), $limit, $ratio, $rest]; }
    public function take(Named $first, $second = 'two') { echo json_encode([func_num_args(), count(func_get_args()), $second]), "\n"; }
    public function own(self $other) { return 'same family'; }
    private function hidden() { return 'base'; }
    public function ask(string $name) { return $this->$name(); }
    public function fill(&$list) { $list[] = 1; }
}
class Child extends Base {
    public function hidden() { return 'child'; }
    public static function forward() { return parent::make(); }
}
eval('');
for ($round = 0; $round < 2; $round++) {
    $object = [new Base(), new Child()][$round];
    echo json_encode([$object::make(), Child::forward(), Base::make('7', 2, 3, 4)]), "\n";
    $object->take(new Loud('only'));
    $object->take(new Loud('first'), 2, new Loud('extra'));
    echo $object->own($object), ' ', $object->ask('hidden'), ' ', $object->ask('HIDDEN'), "\n";
    $object->fill($object->items);
    echo count($object->items), "\n";
    foreach ([fn () => $object->take($object), fn () => $object->take(), fn () => $object->{'hidden'}(), fn () => (new ArrayObject())->count(1)] as $call) {
        try {
            echo $call(), "\n";
        } catch (Error $error) {
            echo preg_replace('~ in /.*~', '', $error->getMessage()), "\n";
        }
    }
}
