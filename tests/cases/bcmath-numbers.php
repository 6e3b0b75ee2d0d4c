<?php
use BcMath\Number;

echo bcadd('1.239', '-5', 2), ' ', bcdiv('1', '7', 45), ' ', bcpow('-1.5', '-3', 4), ' ', bcsqrt('2', 20), "\n";
echo bcmod('10.5', '3.2', 1), ' ', bcpowmod('4', '13', '497'), ' ', bcround('-2.5', 0, RoundingMode::HalfEven), ' ', bcfloor('-0.1'), "\n";
$price = new Number('19.99');
$total = $price * 3 + '0.03';
$total++;
echo $total, ' ', $total / 7, ' ', -$price, ' ', $price->round(1)->scale, "\n";
var_dump($price > 19, '19.990' == $price, (bool) new Number('0.0'));
try {
    $price / 0;
} catch (DivisionByZeroError $error) {
    echo $error->getMessage(), "\n";
}
