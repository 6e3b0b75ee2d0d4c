<?php
function database(): PDO
{
    return new PDO('sqlite::memory:', options: [PDO::ATTR_PERSISTENT => true]);
}

function counter(): int
{
    static $count = 0;
    return ++$count;
}

switch ($_SERVER['QUERY_STRING']) {
    case 'state':
        echo json_encode([
            $left ?? null, counter(), class_exists('Left'), defined('LEFT'), ini_get('precision'), getenv('LEFT'),
            set_error_handler(null), spl_autoload_functions(), basename(getcwd()), umask() === 0777, ob_get_level(),
            date_default_timezone_get(), (int) tmpfile(), defined('STDIN'), error_reporting(),
        ]);
        $left = fopen(__FILE__, 'r');
        eval('class Left {}');
        define('LEFT', 1);
        ini_set('precision', 3);
        putenv('LEFT=1');
        set_error_handler('printf');
        spl_autoload_register('strlen');
        chdir('/');
        umask(0777);
        date_default_timezone_set('Asia/Tokyo');
        error_reporting(0);
        ob_start();
        break;
    case 'persistent':
        $database = database();
        $database->exec('CREATE TABLE IF NOT EXISTS t (a); INSERT INTO t VALUES (1); BEGIN; INSERT INTO t VALUES (100)');
        echo $database->query('SELECT sum(a) FROM t')->fetchColumn();
        break;
    case 'pid':
        echo getmypid();
        break;
    case 'die':
        posix_kill(getmypid(), SIGKILL);
        break;
    case 'recurse':
        $recurse = function () use (&$recurse) { $recurse(); };
        $recurse();
        break;
    case 'large':
        for ($i = 0; $i < 40; $i++) {
            echo str_repeat(chr(65 + $i), 1 << 20);
        }
        break;
    case 'stream':
    case 'finish':
        echo 'first';
        $_SERVER['QUERY_STRING'] === 'stream' ? flush() : fastcgi_finish_request();
        while (!file_exists(getenv('SCRATCH') . '/go')) {
            usleep(2000);
        }
        echo 'second';
        touch(getenv('SCRATCH') . '/done');
        break;
    case 'endless':
        register_shutdown_function(fn () => file_put_contents(getenv('SCRATCH') . '/done', connection_aborted()));
        for (;; usleep(2000)) {
            echo 'first';
            flush();
        }
}
