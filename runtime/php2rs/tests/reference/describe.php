<?php
// Prints a row for each function, class and method of these extensions, as reflection shows it.
// `php -n describe.php > php.tsv` records the reference.

const EXTENSIONS = [
    'Core', 'standard', 'SPL', 'Reflection', 'bcmath', 'ctype', 'date', 'filter', 'hash', 'iconv', 'intl', 'json',
    'mbstring', 'pcntl', 'pcre', 'posix', 'random', 'session', 'tokenizer', 'zlib',
];

function parameter(ReflectionParameter $parameter): string
{
    $default = match (true) {
        $parameter->isDefaultValueAvailable() => ' = ' . addcslashes(var_export(@$parameter->getDefaultValue(), true), "\0..\37"),
        $parameter->isOptional() && !$parameter->isVariadic() => ' = ?',
        default => '',
    };
    $marks = ($parameter->isPassedByReference() ? '&' : '') . ($parameter->isVariadic() ? '...' : '');
    return ltrim("{$parameter->getType()} $marks\${$parameter->name}$default");
}

function signature(ReflectionFunctionAbstract $function): string
{
    $result = $function->getReturnType() ?? $function->getTentativeReturnType();
    return '(' . implode(', ', array_map(parameter(...), $function->getParameters())) . ')' . ($result ? ": $result" : '');
}

$rows = [];
foreach (get_defined_functions()['internal'] as $name) {
    $function = new ReflectionFunction($name);
    $rows["function\t$name"] = [$function->getExtensionName(), fn () => signature($function)];
}
foreach ([...get_declared_classes(), ...get_declared_interfaces()] as $name) {
    $class = new ReflectionClass($name);
    $rows["class\t$name"] = [$class->getExtensionName(), fn () => $class->getParentClass()->name ?? '-'];
    foreach ($class->getMethods() as $method) {
        if ($method->class === $class->name) {
            $modifiers = implode(' ', Reflection::getModifierNames($method->getModifiers()));
            $rows["method\t$name::$method->name"] = [$class->getExtensionName(), fn () => "$modifiers " . signature($method)];
        }
    }
}
ksort($rows);
foreach ($rows as $builtin => [$extension, $describe]) {
    if (in_array($extension, EXTENSIONS, true)) {
        echo "$builtin\t$extension\t{$describe()}\n";
    }
}
