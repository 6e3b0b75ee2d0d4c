<?php

$number = 21;
double_in_place($number);
echo $number, ' ', var_export(extension_loaded('doubling'), true), "\n";
