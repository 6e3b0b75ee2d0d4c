<?php
// Builtins that share a string or a list with their caller, or skip a step, must look as if they had not.

function contents($stream): string
{
    return json_encode([ftell($stream), stream_get_contents($stream, null, 0), feof($stream)]) . "\n";
}

foreach (['php://memory', 'php://temp', 'php://temp/maxmemory:8'] as $url) {
    foreach (['w+', 'a+'] as $mode) {
        $text = str_repeat('ab', 3);
        $stream = fopen($url, $mode);
        fwrite($stream, $text);
        rewind($stream);
        fwrite($stream, 'X');
        echo $text, contents($stream);
        rewind($stream);
        fwrite($stream, $text .= 'cdef');
        $text[0] = '-';
        ftruncate($stream, 12);
        echo $text, contents($stream);
    }
}

$file = tempnam(sys_get_temp_dir(), 'shared');
file_put_contents($file, "one\ntwo\n");
$stream = fopen($file, 'r');
echo fgets($stream), stream_get_contents($stream);
file_put_contents($file, str_repeat("more\n", 4000), FILE_APPEND);
var_dump(strlen(stream_get_contents($stream, null, 0)), feof($stream));
file_put_contents($file, 'less');
echo contents($stream);
unlink($file);

$list = range(1, 3);
$copy = $list;
array_unshift($copy, 'a', 'b');
$copy[] = 'c';
echo json_encode([$list, $copy]), "\n";

$kept = array_filter(range(0, 40), fn ($number) => $number % 7 < 2);
$kept[] = 'next';
echo json_encode($kept), "\n";

$number = 1;
$object = new ArrayObject(['a' => &$number, 5 => 2, 9 => 3]);
unset($object[9]);
$array = iterator_to_array($object);
$number = $array[] = 4;
echo json_encode([$array, iterator_to_array($object, false)]), "\n";

foreach ([62, 63, 64, 65, 128] as $length) {
    $text = substr(str_repeat('a,bc,,def,ghijklmnopqrstuvwxyz,', 5), 0, $length);
    echo count($parts = explode(',', $text)), ' ', end($parts), ' ', implode(',', $parts) === $text, "\n";
}

$words = ['abcdefgh12345678', 'Xbcdefgh12345678', 'abcdefghX12345678', 'abcdefghY12345678', "\0a", 'a', 'a'];
var_dump(array_search('abcdefghY1234' . '5678', $words), count(array_unique($words)));

function extra($first, &$second)
{
    $second = $first = 'changed';
    return func_get_args();
}
$arguments = [1, 2, 3, 4];
echo json_encode([extra(...$arguments), $arguments]), "\n";

$name = 'Later';
var_dump(class_exists($name), defined("$name::ONE"));
if ($name) {
    class Later
    {
        const ONE = 1;
    }
}
var_dump(class_exists($name), constant("$name::ONE"));

foreach (['1.', '.5', '-0', '+1e3', '1e', '.', 'inf', ' 1', '1 ', '0x1'] as $float) {
    var_dump(@unserialize("d:$float;"));
}
echo json_encode(unserialize('a:3:{s:3:"abc";i:1;s:3:"axc";i:2;s:1:"7";i:3;}')), "\n";

$number = 1;
$iterator = new ArrayIterator([&$number]);
[$current, $array] = [$iterator->current(), iterator_to_array($iterator)];
$number = 2;
echo json_encode([$current, $array, array_diff([1, '1', 1.5, '', null, 'a'], ['1', '']), array_merge(['a' => &$number], ['a' => 3]), $number]), "\n";
