<?php
const TWICE = static function ($number) { return $number * 2; };

class Text {
    const LENGTH = strlen(...);
    public $secret = static function () { return self::hidden(); };
    private static function hidden() { return 'hidden'; }
}

function apply($value, Closure $change = static function ($value) { return -$value; }) { return $change($value); }

echo (TWICE)(2), ' ', (Text::LENGTH)('abc'), ' ', ((new Text)->secret)(), ' ', apply(1), ' ', apply(1, TWICE), "\n";
