<?php
$path = tempnam(sys_get_temp_dir(), 'misc');
file_put_contents($path, "a <b>\n<?php  // c\n\$a  /*x*/ = f(\"x \$b[0]\", __LINE__); echo <<<A\n x\nA;\n ?>\n");
echo php_strip_whitespace($path), highlight_file($path, true), "\n";

$file = fopen($path, 'a+');
var_dump(ftell($file), fread($file, 2));

file_put_contents($path, '<meta name="a.b c" content="x"><META NAME=Key CONTENT=v1></head><meta name="late" content="1">');
print_r(get_meta_tags($path));

file_put_contents($path, '');
ini_set('error_log', $path);
ini_set('log_errors', '1');
ini_set('display_errors', '0');
echo $undefined;
error_log('noted');
echo preg_replace('/^\[.*?\] | in .*/m', '', file_get_contents($path));
unlink($path);

print_r(getimagesizefromstring("GIF89a\1\0\2\0\xf7\0\0" . str_repeat('a', 20)));
print_r(getimagesizefromstring("\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\2\x08\2\0\0\0aaaa"));
var_dump(gethostbyname('127.0.0.1'), nl_langinfo(DAY_2), image_type_to_extension(IMAGETYPE_JPEG, false));

[$from, $to] = [tmpfile(), tmpfile()];
fwrite($from, "one\ntwo\nthree\n");
var_dump(stream_copy_to_stream($from, $to, 4, 4), ftell($from), ftell($to), fgetc($from), stream_copy_to_stream($from, $to));
var_dump(feof($from), stream_get_contents($to, offset: 0));
echo bin2hex(hebrev("\xe0\xe1 (ab cd), \xe2\xe3.\nef", 6)), json_encode(iptcparse("\x1c\2\5\0\2ab\x1c\2\5\0\1c")), "\n";
