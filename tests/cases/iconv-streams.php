<?php
ini_set('output_encoding', 'EUC-JP');
ob_start();
ob_start('ob_iconv_handler');
echo '語';
ob_end_flush();
echo bin2hex(ob_get_clean()), "\n";

$stream = fopen('php://memory', 'w+');
$filter = stream_filter_append($stream, 'convert.iconv.UTF-8/UTF-16LE', STREAM_FILTER_WRITE);
foreach (str_split('aé語😀', 4) as $piece) {
    fwrite($stream, $piece);
}
stream_filter_remove($filter);
echo bin2hex(stream_get_contents($stream, offset: 0)), "\n";
echo file_get_contents('php://filter/read=convert.iconv.ISO-8859-15.UTF-8/resource=data:,%A4%E9'), "\n";
var_dump(@stream_filter_append($stream, 'convert.iconv.none/UTF-8'));
