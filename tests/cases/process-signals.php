<?php
pcntl_signal(SIGUSR1, function ($signal, $info) {
    echo "got $signal from ", $info['pid'] === getmypid() ? 'itself' : 'another', "\n";
});
posix_kill(posix_getpid(), SIGUSR1);
echo "queued\n";
pcntl_signal_dispatch();

var_dump(pcntl_async_signals(true));
posix_kill(posix_getpid(), SIGUSR1);
pcntl_sigprocmask(SIG_BLOCK, [SIGUSR1]);
posix_kill(posix_getpid(), SIGUSR1);
echo "blocked\n";
pcntl_sigprocmask(SIG_UNBLOCK, [SIGUSR1], $old);
var_dump($old);

$hasEnded = false;
pcntl_signal(SIGCHLD, function () use (&$hasEnded) {
    $hasEnded = true;
});
set_time_limit(100);
$child = pcntl_fork();
if ($child === 0) {
    echo "child\n";
    exit(5);
}
while (!$hasEnded);
var_dump(pcntl_waitpid($child, $status) === $child, pcntl_wifexited($status), pcntl_wexitstatus($status));
var_dump(pcntl_wait($status), pcntl_strerror(pcntl_errno()));
var_dump(posix_getpwuid(posix_geteuid())['uid'] === posix_geteuid(), posix_isatty(tmpfile()), posix_access('/none'), posix_errno());
