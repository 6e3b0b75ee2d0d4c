<?php

// These versions of Slim and Twig are older than PHP 8.5.
error_reporting(E_ALL & ~E_DEPRECATED);
set_include_path('/usr/share/php');

require_once '/usr/share/php/Slim/autoload.php';
require_once '/usr/share/php/Twig/autoload.php';

function view(): Twig\Environment
{
    return new Twig\Environment(new Twig\Loader\FilesystemLoader('templates', __DIR__), ['cache' => __DIR__ . '/cache']);
}
