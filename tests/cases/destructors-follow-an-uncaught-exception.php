<?php
ini_set('display_errors', '0');

class Lock {
    public function __construct(private string $name) {}
    public function __destruct() { echo "released $this->name\n"; }
}

function work() {
    $local = new Lock('local');
    throw new Exception;
}

register_shutdown_function(fn() => print "shutdown\n");
$global = new Lock('global');
work();
