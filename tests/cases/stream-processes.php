<?php
var_dump(exec('printf "a  \nb\t\n"; exit 3', $lines, $code), $lines, $code);
var_dump(system('echo one; echo two'), passthru('printf three'), shell_exec('true'));
putenv('GREETING=hello');
echo shell_exec('echo $GREETING ' . escapeshellarg("it's \$HOME; `x`"));
echo escapeshellcmd("a 'b' \"c; d*"), "\n";

$pipe = popen('tr a-z A-Z', 'w');
fwrite($pipe, "piped\n");
var_dump(pclose($pipe));

$spec = [['pipe', 'r'], ['pipe', 'w'], ['redirect', 1], 5 => ['pipe', 'w']];
$process = proc_open(['sh', '-c', 'cat; echo $ONLY >&2; pwd >&5; exit 7'], $spec, $pipes, '/', ['ONLY' => 'this']);
fwrite($pipes[0], "in\n");
fclose($pipes[0]);
var_dump(stream_get_contents($pipes[1]), fgets($pipes[5]), proc_close($process), is_resource($pipes[1]));

$process = proc_open(['cat'], [['socket'], ['null']], $pipes);
var_dump(proc_get_status($process)['running'], proc_terminate($process, 9));
while (($status = proc_get_status($process))['running']) usleep(1000);
var_dump($status['signaled'], $status['termsig']);
