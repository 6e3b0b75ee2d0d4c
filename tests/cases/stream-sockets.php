<?php
$path = sys_get_temp_dir() . '/socket-' . getmypid();
foreach (['tcp://127.0.0.1:0', "unix://$path"] as $address) {
    $server = stream_socket_server($address);
    $client = stream_socket_client(strtok($address, ':') . '://' . stream_socket_get_name($server, false));
    $peer = stream_socket_accept($server, 5);
    fwrite($client, "one\ntwo\n");
    [$read, $none] = [['peer' => $peer, 'client' => $client], null];
    var_dump(stream_select($read, $none, $none, 5), array_keys($read));
    var_dump(stream_socket_recvfrom($peer, 2, STREAM_PEEK), fgets($peer), fread($peer, 100), feof($peer));
    stream_set_timeout($peer, 0, 1000);
    var_dump(fgets($peer), stream_get_meta_data($peer)['timed_out']);
    stream_set_blocking($peer, false);
    var_dump(fread($peer, 1));
    stream_set_blocking($peer, true);
    stream_set_timeout($peer, 5);
    stream_socket_shutdown($client, STREAM_SHUT_WR);
    var_dump(fread($peer, 1), feof($peer));
}
unlink($path);
var_dump(@fsockopen("unix://$path", -1, $code, $message), $code, $message);

$server = stream_socket_server('udp://127.0.0.1:0', flags: STREAM_SERVER_BIND);
$client = stream_socket_client('udp://' . stream_socket_get_name($server, false));
fwrite($client, 'ping');
var_dump(stream_socket_recvfrom($server, 10, 0, $sender), stream_socket_sendto($server, 'pong', 0, $sender), fread($client, 10));
