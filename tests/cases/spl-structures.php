<?php
$queue = new SplPriorityQueue();
foreach (str_split('abcdefghij') as $index => $letter) {
    $queue->insert($letter, $index % 3);
}
echo implode('', iterator_to_array($queue, false)), "\n";

$stack = new SplStack();
$stack[] = 1;
$stack[] = 2;
foreach ($stack as $outer) {
    foreach ($stack as $inner) {
        echo "$outer$inner ";
    }
}
echo "\n";

$bag = new ArrayObject(['b' => null], ArrayObject::ARRAY_AS_PROPS);
$bag->a[] = 5;
$bag->ksort();
echo json_encode([isset($bag['b']), $bag->offsetExists('b'), $bag]), "\n";

foreach (new RecursiveTreeIterator(new RecursiveArrayIterator(['a' => [1, [2]], 'b' => 3])) as $line) {
    echo $line, "\n";
}

$tree = new RecursiveArrayIterator([[1, [2]]]);
$children = $tree->getChildren();
$children->next();
$children->getChildren()[0] = 'changed';
echo json_encode($tree->getArrayCopy()), "\n";

try {
    new RegexIterator($tree, '/(/');
} catch (InvalidArgumentException $error) {
    echo $error->getMessage(), "\n";
}
