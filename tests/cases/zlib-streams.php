<?php
mt_srand(1);
for ($text = ''; strlen($text) < 150000;) $text .= mt_rand(0, 999) . (mt_rand(0, 9) ? ' ' : "\n");
foreach (['gzcompress' => 'gzuncompress', 'gzdeflate' => 'gzinflate', 'gzencode' => 'gzdecode'] as $pack => $unpack) {
    $packed = $pack($text);
    var_dump(md5($packed), $unpack($packed) === $text, zlib_decode($packed) === $text, @$unpack($packed, 100), @$unpack(substr($packed, 0, -9)));
}

$path = tempnam(sys_get_temp_dir(), 'gz');
file_put_contents("compress.zlib://$path", $text);
$file = gzopen($path, 'a9');
gzwrite($file, "second member\n");
unset($file);
var_dump(md5_file($path), hash_file('crc32b', "compress.zlib://$path"), array_slice(gzfile($path), -1));
$file = gzopen($path, 'r');
var_dump(gzseek($file, 100000), gzgets($file), gztell($file), gzrewind($file), gzread($file, 5), gzeof($file));
file_put_contents($path, 'plain');
var_dump(readgzfile($path));
file_put_contents("php://filter/write=zlib.deflate/resource=$path", $text);
var_dump(file_get_contents("php://filter/read=zlib.inflate/resource=$path") === $text);
unlink($path);

$options = ['dictionary' => ['hello', 'world']];
$packed = deflate_add(deflate_init(ZLIB_ENCODING_DEFLATE, $options), 'hello world', ZLIB_FINISH);
$context = inflate_init(ZLIB_ENCODING_DEFLATE, $options);
foreach (str_split($packed) as $byte) echo inflate_add($context, $byte);
var_dump(inflate_get_status($context));

$file = fopen('php://memory', 'w+');
fwrite($file, 'old');
$filter = stream_filter_append($file, 'zlib.deflate', STREAM_FILTER_WRITE, ['window' => 31]);
rewind($file);
fwrite($file, 'written after a seek');
stream_filter_remove($filter);
var_dump(gzdecode(stream_get_contents($file, offset: 0)));
