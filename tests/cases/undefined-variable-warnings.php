<?php
set_error_handler(function ($level, $message, $file, $line) {
    echo "$line: $message\n";
});

function matches() {
    echo match ($table) { 1, -2 => 'number', 'a' => 'text', default => 'neither' }, "\n";
    echo match ($chain) { 1 => 'integer', 2.5 => 'float', default => 'neither' }, "\n";
    try {
        match ($unhandled) { 1 => 'one' };
    } catch (UnhandledMatchError $error) {
        echo $error->getMessage(), "\n";
    }
}

function captures() {
    return function () use ($absent) {
        return $absent;
    };
}

function unsets() {
    unset($object->property);
    unset($outer->inner->property);
    unset($array[0]);
}

for ($round = 0; $round < 2; $round++) {
    matches();
    captures();
    unsets();
}
