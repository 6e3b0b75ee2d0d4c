<?php
class A { private $secret = 'a'; private function tell() { return 'A'; } function get() { return $this->secret; } }
class B extends A { private $pad, $secret = 'b'; private function tell() { return 'B'; } }
class C extends B { public int $secret = 3; function tell() { return 'C'; } }
$look = function () {
    try {
        return $this->secret . $this->tell();
    } catch (Error $error) {
        return $error->getMessage();
    }
};
for ($round = 0; $round < 2; $round++) {
    foreach ([new A, new B, new C] as $object) {
        foreach (['A', 'B', 'C'] as $scope) {
            echo @Closure::bind($look, $object, $scope)(), ' ', $object->get(), "\n";
        }
        var_dump($object instanceof Other);
    }
    $round or class_alias('B', 'Other');
}
