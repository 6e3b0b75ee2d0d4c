<?php
// Leaves cycles and other state behind, and ends in one of several ways.

final class Node
{
    public static array $all = [];
    public ?Closure $next = null;
}

function count_up(Node $node): Generator
{
    for ($i = 0; ; $i++) {
        yield [$node, $i];
    }
}

for ($i = 0; $i < 10; $i++) {
    $node = Node::$all[] = new Node();
    $node->next = fn () => $node;
}
$list = ['text' => random_bytes(100), 'walk' => count_up($node), 'stream' => fopen('php://memory', 'w+')];
$list['self'] = &$list;
$list['walk']->current();
header('X-Id: ' . preg_replace('/\d/', '-', uniqid()));
match (mt_rand(0, 19)) {
    0 => throw new RuntimeException('uncaught'),
    1 => str_repeat('x', 1 << 30),
    2 => exit('early'),
    default => print json_encode($_GET),
};
