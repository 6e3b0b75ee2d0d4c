<?php
class Account {
    private int $balance = 0;
    public function __construct(public string $owner) { echo "constructed\n"; }
    public function deposit(int $amount): int { return $this->balance += $amount; }
}

$class = new ReflectionClass(Account::class);
$ghost = $class->newLazyGhost(fn($account) => $account->__construct('Ada'));
$proxy = $class->newLazyProxy(fn() => new Account('Bob'));
echo "made\n", $ghost->deposit(2), $proxy->deposit(3), $proxy->deposit(4), $proxy->owner, "\n";

$notes = new WeakMap;
$notes[$ghost] = ['about' => $ghost];
$notes[$proxy] = 'plain';
$reference = WeakReference::create($ghost);
unset($ghost, $proxy);
var_dump(count($notes), $reference->get()?->owner);
gc_collect_cycles();
var_dump(count($notes), $reference->get());
