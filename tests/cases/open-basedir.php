<?php
$root = realpath(sys_get_temp_dir()) . '/basedir-' . getmypid();
mkdir("$root/in", recursive: true);
mkdir("$root/inner");
file_put_contents("$root/out.php", 'outside');
file_put_contents("$root/in/file", 'inside');
symlink("$root/out.php", "$root/in/link");
chdir("$root/in");
set_error_handler(function ($level, $message) use ($root) { echo '  ', str_replace($root, '', $message), "\n"; });
ini_set('open_basedir', "$root/in");

$attempts = [
    fn () => file_get_contents('file'),
    fn () => file_put_contents('new', 'x'),
    fn () => file_get_contents('link'),
    fn () => file_put_contents('../inner/new', 'x'),
    fn () => file_exists('../out.php'),
    fn () => filesize('../out.php'),
    fn () => unlink('../out.php'),
    fn () => rename('file', '../moved'),
    fn () => copy('../out.php', 'copy'),
    fn () => mkdir("$root/a/b", recursive: true),
    fn () => opendir('..'),
    fn () => glob('../*'),
    fn () => chdir('..'),
    fn () => realpath('link'),
    fn () => symlink("$root/out.php", 'other'),
    fn () => include "$root/out.php",
    fn () => ini_set('open_basedir', $root),
    fn () => ini_set('open_basedir', ''),
    fn () => ini_set('error_log', "$root/log"),
];
foreach ($attempts as $attempt) {
    echo json_encode($attempt()), "\n";
}
exec('rm -r ' . escapeshellarg($root));
