<?php
#[Attribute(Attribute::TARGET_PARAMETER)]
final class Named { function __construct(public string $name) {} }
class Clock { private int $hour = 3; }
class Service { function __construct(public Clock $clock, #[Named('size')] public int|float $size = PHP_INT_SIZE) {} }

$arguments = [];
foreach ((new ReflectionClass(Service::class))->getConstructor()->getParameters() as $parameter) {
    echo $parameter, "\n";
    $type = $parameter->getType();
    $arguments[$parameter->name] = $type instanceof ReflectionNamedType
        ? (new ReflectionClass($type->getName()))->newInstance()
        : strlen($parameter->getAttributes(Named::class)[0]->newInstance()->name);
}
$service = (new ReflectionClass(Service::class))->newInstanceArgs($arguments);
$hour = new ReflectionProperty(Clock::class, 'hour');
$hour->setValue($service->clock, '7');
var_dump($hour->getValue($service->clock), $service->size);

function wait() { Fiber::suspend(); }
$fiber = new Fiber(function () { wait(); });
$fiber->start();
$watched = new ReflectionFiber($fiber);
echo $watched->getExecutingLine(), ' ', count($watched->getTrace()), "\n";
