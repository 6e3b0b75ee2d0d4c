<?php
switch ($_SERVER['QUERY_STRING']) {
    case 'redirect':
        header('Location: /next?a=1');
        exit;
    case 'moved':
        header('Location: /next', true, 301);
        break;
    case 'created':
        http_response_code(201);
        header('Location: /items/7');
        break;
    case 'reason':
        header('HTTP/1.1 418 Short and stout');
        echo http_response_code();
        break;
    case 'status':
        header('Status: 404 Gone fishing');
        break;
    case 'challenge':
        header('WWW-Authenticate: Basic realm="x"');
        break;
    case 'unchanged':
        http_response_code(304);
        break;
    case 'headers':
        header('X-A: 1');
        header('x-a: 2');
        header('X-B: 1');
        header('X-B: 2', false);
        header('X-C: 1');
        header_remove('x-c');
        header_remove('X-Powered-By');
        header('Content-Type: text/plain');
        echo json_encode([headers_list(), headers_sent()]), json_encode(headers_sent());
        break;
    case 'split':
        header("X-A: 1\r\nX-Injected: 1");
        header("X-B: 1\0");
        setcookie('a', 'b', ['samesite' => "Lax\r\nX-Injected: 1"]);
        echo error_get_last()['message'];
        break;
    case 'late':
        echo 'first ';
        header('X-Late: 1');
        var_export(setcookie('late', '1'));
        break;
    case 'buffered':
        ob_start(fn ($text) => strtoupper($text));
        echo 'first';
        header('X-Late: 1');
        break;
    case 'callback':
        header_register_callback(fn () => header('X-Count: ' . count(headers_list())));
        break;
    case 'cookies':
        setcookie('a', 'b c+;', 0, '/p', 'example.test', true, true);
        setrawcookie('raw', 'x%20', ['samesite' => 'Lax', 'secure' => true, 'partitioned' => true, 'expires' => 5]);
        setcookie('gone');
        break;
    case 'exit':
        register_shutdown_function(fn () => print ' and shutdown');
        exit('message');
    case 'warning':
        echo $undefined, 'goes on';
        break;
    case 'exception':
        header('X-Kept: 1');
        throw new RuntimeException('a detail');
    case 'fatal-after-output':
        echo 'partial';
        missing();
    case 'fatal-with-status':
        http_response_code(404);
        missing();
    case 'memory':
        ini_set('memory_limit', '8M');
        for ($all = []; ; $all[] = str_repeat('x', 1000));
    case 'time':
        set_time_limit(1);
        for (;;);
}
