<?php
echo json_encode([
    explode(',', 'a,b,,c', -1), trim('abcxa', 'a..c'), strrpos('abab', 'ab', -3), wordwrap('a long word', 3, "|", true),
    strtr('hi all', ['hi' => 'ho', 'hi a' => 'X']), str_ireplace(['A', 'b'], ['b'], 'aAbc', $count), $count,
    substr_replace(['abc', 'def'], 'X', [1, -1], 1), str_getcsv('a,"b ""c""" d,', escape: ''),
    sscanf('id 0x1f 2.5e1', '%s %i %f'), unpack('nbig/a2text/c*', pack('na2c2', 258, 'xyz', -1, 5)),
    parse_url('//user:pw@[::1]:80/p?q#f'), strip_tags('<p>a<!-- b --><b>c</b></p>', ['b']),
]), "\n";
printf("%'*8.2f|%-5d|%05x|%e|%2\$s\n", 0.125, 42, 255, 12345.678);
echo number_format(1234567.895, 2), ' ', number_format(PHP_INT_MAX, -1), "\n";
echo htmlspecialchars("<a b='c'>&amp;\xff", double_encode: false), html_entity_decode('&euro;&#x41;&bogus;'), "\n";
parse_str('a.b[]=1&a.b[k][]=2&c[=3', $query);
echo http_build_query($query), "\n";
