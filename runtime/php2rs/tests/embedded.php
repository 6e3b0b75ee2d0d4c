<?php
function same($actual, $expected) {
    if ($actual !== $expected) throw new Exception(var_export($actual, true));
}
$words = 'vendor/data/words.txt';
touch('disk.txt');

same([is_file($words), is_dir('vendor'), file_exists('vendor/code.php'), is_file('vendor/none')], [true, true, true, false]);
same([is_readable($words), is_writable($words), filesize($words), filesize('app.php')], [true, false, 8, 40]);
same(filemtime($words) > 0, true);
same(realpath('link/../data/./words.txt'), getcwd() . "/$words");
same(scandir('.'), ['.', '..', 'app.php', 'disk.txt', 'link', 'vendor']);
same([glob('*/*.php'), glob('vendor/*', GLOB_ONLYDIR), glob('vendor/data/words.{md,txt}', GLOB_BRACE)], [['vendor/code.php'], ['vendor/data'], [$words]]);
$walk = new RecursiveIteratorIterator(new RecursiveDirectoryIterator('vendor', FilesystemIterator::SKIP_DOTS));
same(array_keys(iterator_to_array($walk)), ['vendor/code.php', $words]);

same([file_get_contents($words), file('link/words.txt'), md5_file($words)], ["one\ntwo\n", ["one\n", "two\n"], md5("one\ntwo\n")]);
$file = fopen($words, 'r');
same([flock($file, LOCK_SH), fseek($file, -4, SEEK_END), fread($file, 9), feof($file)], [true, 0, "two\n", true]);
same([copy($words, 'disk.txt'), file_get_contents('disk.txt')], [true, "one\ntwo\n"]);

mkdir('vendor/data', recursive: true);
same([@fopen($words, 'r+'), @unlink($words), @rename('disk.txt', $words), @touch($words), @file_put_contents($words, '')], array_fill(0, 5, false));
same(str_ends_with(error_get_last()['message'], 'Read-only file system'), true);

same(@file_get_contents('app.php'), false);
file_put_contents('app.php', 'new');
same([file_get_contents('app.php'), filesize('app.php'), unlink('app.php'), is_file('app.php'), glob('*.php')], ['new', 3, true, false, []]);
