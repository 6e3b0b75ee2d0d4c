<?php
namespace crate\super;

const type = 1, Self_ = 2;

interface dyn {}
trait impl { public function fn($fn) { return $fn; } }
enum Option: int { case None = 0; case Some = 1; }

class Value implements dyn {
    use impl;

    const match = 3;
    public static $static = 4;

    public function __construct(public $self = 5, public $Self = 6, public $_ = 7) {}
    public function self($crate) { return $this->self + $this->Self + $this->_ + $crate; }
}

function move($mut, &$ref) { $ref += $mut; }
function Ok($mut, &$ref) { $ref += $mut; }
function main($mut, &$ref) { $ref += $mut; }
function _($mut, &$ref) { $ref += $mut; }

function loop($self, $Self, $_, $super) {
    $sum = 0;
    for ($in = 0; $in < 3; $in++) {
        $as = $in + 0; $async = $in + 1; $await = $in + 2; $crate = $in + 3; $dyn = $in + 4; $else = $in + 5;
        $enum = $in + 6; $false = $in + 7; $fn = $in + 8; $gen = $in + 9; $if = $in + 10; $impl = $in + 11;
        $let = $in + 12; $match = $in + 13; $mod = $in + 14; $pub = $in + 15; $struct = $in + 16; $true = $in + 17;
        $try = $in + 18; $type = $in + 19; $unsafe = $in + 20; $use = $in + 21; $where = $in + 22; $yield = $in + 23;
        $Ok = $in + 24; $Some = $in + 25; $None = $in + 26; $Err = $in + 27; $Value = $in + 28; $at = $in + 29;
        $frame = $in + 30; $line = $in + 31; $symbols = $in + 32; $this_ = $in + 33; $r = $in + 34; $__ = $in + 35;
        move($self, $sum); Ok($Self, $sum); main($_, $sum); _($super, $sum);
        $sum += $as + $async + $await + $crate + $dyn + $else + $enum + $false + $fn + $gen + $if + $impl;
        $sum += $let + $match + $mod + $pub + $struct + $true + $try + $type + $unsafe + $use + $where + $yield;
        $sum += $Ok + $Some + $None + $Err + $Value + $at + $frame + $line + $symbols + $this_ + $r + $__;
        if ($in == 1) goto unsafe;
    }
    unsafe:
    return $sum;
}

echo loop(self: 1, Self: 2, _: 3, super: 4), " ", type + Self_ + Value::match + Value::$static, " ";
echo (new Value)->self(1), " ", (new Value)->fn(Option::Some->value), "\n";
