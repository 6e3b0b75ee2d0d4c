<?php
enum Suit { case Hearts; }

class Node
{
    public ?Node $next = null;
    protected array $items = [];

    public function __construct(private readonly Suit $suit) {}
}

$node = new Node(Suit::Hearts);
$node->next = $node;
$shared = 1;
$text = serialize([$node, $node, &$shared, &$shared, 0.1]);
echo strtr($text, "\0", '~'), "\n";

$copy = unserialize($text);
$copy[2]++;
var_dump($copy[0] === $copy[1], $copy[0]->next === $copy[0], $copy[3]);

$unknown = unserialize('O:4:"Gone":1:{s:1:"a";i:1;}');
echo get_class($unknown), ' ', serialize($unknown), "\n";

set_error_handler(fn ($level, $message) => print("$message\n"));
var_dump(unserialize(substr($text, 0, 30)), unserialize('a:999999999:{}'));
