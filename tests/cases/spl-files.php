<?php
chdir(sys_get_temp_dir());
mkdir($root = 'tree-' . getmypid());
chdir($root);
mkdir('d/s', recursive: true);
file_put_contents('d/f.txt', "a,b\n\n\"c\nd\"\r\n");
touch('d/s/g.tar.gz');

for ($flags = 0; $flags < 16; $flags++) {
    $file = new SplFileObject('d/f.txt');
    $file->setFlags($flags);
    $file->setCsvControl(escape: '');
    echo $flags, json_encode(iterator_to_array($file));
    for ($line = 0; $line < 7; $line++) {
        $file->seek($line);
        echo ' ', $file->key(), json_encode($file->current());
    }
    echo "\n";
}
$file = new SplFileObject('d/f.txt');
echo json_encode([$file->fgets(), $file->key(), $file->current(), $file->fgetcsv(escape: ''), $file->key(), $file->fgetc(), "$file"]), "\n";

$found = [];
$walk = new RecursiveIteratorIterator(new RecursiveDirectoryIterator('d/', FilesystemIterator::SKIP_DOTS), 1);
foreach ($walk as $path => $info) {
    $found[$path] = [$walk->getSubPathname(), $info->getPath(), $info->getFilename(), $info->getExtension(), $info->getType()];
}
ksort($found);
echo json_encode($found), "\n";
$glob = new GlobIterator('d/*/*.gz');
print_r([count($glob), $glob->getPath(), $glob, $glob->current()]);
foreach (['/', '/a', 'a//b//', '', 'a'] as $path) {
    $info = new SplFileInfo($path);
    echo json_encode([$info->getPath(), $info->getFilename(), $info->getBasename(), "$info", (string) $info->getPathInfo()]), "\n";
}
foreach ([fn() => new SplFileObject('d'), fn() => new DirectoryIterator('none'), fn() => new SplFileInfo('none')->getSize()] as $fail) {
    try {
        $fail();
    } catch (Exception $error) {
        echo $error::class, ': ', $error->getMessage(), "\n";
    }
}
array_map('unlink', ['d/f.txt', 'd/s/g.tar.gz']);
array_map('rmdir', ['d/s', 'd', "../$root"]);
