<?php
// Times the 100 most used functions beside PHP. docs/library.md gives the command and the method.
//
//   library PHP [FUNCTION...]     compares this executable with the PHP at that path
//   library --time [FUNCTION...]  prints one round's nanoseconds for each call, as JSON

const SIZES = ['small' => 6, 'large' => 5000];
const ROUNDS = 5;
const LEAST_NANOSECONDS = 4e6;

function count_arguments(): int
{
    return func_num_args();
}

/** One of the two inputs of a kind that a loop takes in turn. They are made at run time, so nothing can be folded. */
function input(string $kind, int $size, int $which, string $file): mixed
{
    $pool = explode(' ', 'Lorem ipsum dolor sit amet, (consectetur) adipiscing Elit. sed do <eiusmod> tempor a/b');
    $list = array_map(fn () => mt_rand(0, 100 * $size), range(1, $size));
    $words = array_map(fn ($number) => $pool[$number % count($pool)] . ($number % 4 ? '' : $number), $list);
    // Words come from a text, so equal ones are separate strings.
    $words = explode(' ', implode(' ', $words));
    $text = ' Start ' . implode(' ', $words) . " needle $size\n";
    $keys = array_map(fn ($number) => "key$number", range(1, $size));
    shuffle($keys);
    $records = array_map(fn ($id, $name) => ['id' => $id, 'name' => $name, 'price' => $id / 8, 'tags' => [true, null]], $list, $words);
    $pick = fn (mixed ...$choices) => $choices[$which + ($size > 100 ? 2 : 0)];
    file_put_contents("$file.$which", $text);
    return match ($kind) {
        'size' => $size + $which,
        'number' => $list[0] + 1 + ($which ? 0.5 : 0),
        'numeral' => substr(implode($list), 0, 300) . ($which ? '.5' : 'px'),
        'text' => $text,
        'unicode' => strtr($text, ['o' => 'ö', 'i' => '語']),
        'list' => $list,
        'words' => $words,
        'map' => array_combine($keys, $words),
        'records' => $records,
        'json' => json_encode($records),
        'serialized' => serialize($records),
        'object' => new ArrayObject($list),
        'path' => '/' . implode('/', $words),
        'version' => implode('.', array_slice($list, 0, intdiv($size, 10) + 3)) . '-beta',
        'file' => "$file.$which",
        'stream' => fopen("$file.$which", 'r'),
        'handler' => $pick(fn () => true, fn () => false, 'count_arguments', 'max'),
        'function' => $pick('strlen', 'missing', 'count_arguments', 'Vendor\Package\Support\missing_function'),
        'class' => $pick('stdClass', 'Missing', 'RecursiveIteratorIterator', 'Vendor\Package\Support\MissingClass'),
        'constant' => $pick('PHP_EOL', 'ROUNDS', 'ArrayObject::ARRAY_AS_PROPS', 'JSON_PARTIAL_OUTPUT_ON_ERROR'),
        'setting' => $pick('precision', 'missing', 'zend.exception_string_param_max_len', 'date.timezone'),
        'extension' => $pick('json', 'xdebug', 'Reflection', 'mbstring'),
    };
}

function cpu_nanoseconds(): float
{
    $usage = getrusage();
    return ($usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec']) * 1e9 + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) * 1e3;
}

function measure(array $cases, string $file): array
{
    $times = [];
    foreach (SIZES as $label => $size) {
        mt_srand($size);
        $inputs = [];
        foreach ($cases as $name => [$kind, $loop]) {
            $inputs[$kind] ??= [input($kind, $size, 0, $file), input($kind, $size, 1, $file)];
            $loop(2, $inputs[$kind]);
            for ($n = 2, $spent = 0; $spent < LEAST_NANOSECONDS; $n *= $spent < LEAST_NANOSECONDS / 8 ? 8 : 2) {
                $start = cpu_nanoseconds();
                $loop($n, $inputs[$kind]);
                $spent = cpu_nanoseconds() - $start;
                $times[$name][$label] = $spent / $n;
            }
        }
    }
    return $times;
}

function compare(array $commands, array $names): void
{
    $best = [];
    for ($round = 0; $round < ROUNDS; $round++) {
        foreach ($commands as $side => $command) {
            $output = shell_exec(implode(' ', array_map('escapeshellarg', [...$command, '--time', ...$names])));
            foreach (json_decode($output, true, flags: JSON_THROW_ON_ERROR) as $name => $times) {
                foreach ($times as $label => $time) {
                    $best["$name $label"][$side] = min($time, $best["$name $label"][$side] ?? INF);
                }
            }
        }
    }
    $ratios = array_map(fn ($times) => $times['php'] / $times['native'], $best);
    asort($ratios);
    printf("%-30s %12s %12s %7s\n", 'function', 'PHP ns', 'native ns', 'ratio');
    foreach ($ratios as $row => $ratio) {
        printf("%-30s %12.1f %12.1f %7.2f\n", $row, $best[$row]['php'], $best[$row]['native'], $ratio);
    }
    foreach (['small', 'large', ''] as $label) {
        $part = array_filter($ratios, fn ($row) => str_ends_with($row, $label), ARRAY_FILTER_USE_KEY);
        $slower = count(array_filter($part, fn ($ratio) => $ratio < 1));
        printf("%-5s geometric mean %.2f, %d slower\n", $label ?: 'all', exp(array_sum(array_map('log', $part)) / count($part)), $slower);
    }
}

$file = tempnam(sys_get_temp_dir(), 'library');
register_shutdown_function(fn () => array_map('unlink', glob("$file*")));
$memory = fopen('php://memory', 'w+');

$cases = [
    'sprintf' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = sprintf('%s has %d of %.2f, %05d', $x[$i & 1], $i, 12.5, $i);
        return $r;
    }],
    'count' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = count($x[$i & 1]);
        return $r;
    }],
    'is_array' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = is_array($x[$i & 1]);
        return $r;
    }],
    'strpos' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = strpos($x[$i & 1], 'needle');
        return $r;
    }],
    'substr' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = substr($x[$i & 1], 3, -2);
        return $r;
    }],
    'strlen' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = strlen($x[$i & 1]);
        return $r;
    }],
    'preg_match' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = preg_match('/(needle)\s+(\d+)/', $x[$i & 1], $found);
        return $r;
    }],
    'is_string' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = is_string($x[$i & 1]);
        return $r;
    }],
    'explode' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = explode(' ', $x[$i & 1]);
        return $r;
    }],
    'in_array' => ['words', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = in_array('needle', $x[$i & 1], true);
        return $r;
    }],
    'str_replace' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = str_replace('or', 'and', $x[$i & 1]);
        return $r;
    }],
    'array_merge' => ['map', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = array_merge($x[$i & 1], $x[0]);
        return $r;
    }],
    'implode' => ['words', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = implode(', ', $x[$i & 1]);
        return $r;
    }],
    'trim' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = trim($x[$i & 1]);
        return $r;
    }],
    'is_object' => ['object', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = is_object($x[$i & 1]);
        return $r;
    }],
    'strtolower' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = strtolower($x[$i & 1]);
        return $r;
    }],
    'function_exists' => ['function', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = function_exists($x[$i & 1]);
        return $r;
    }],
    'array_map' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = array_map(fn ($item) => $item + 1, $x[$i & 1]);
        return $r;
    }],
    'array_key_exists' => ['map', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = array_key_exists('key3', $x[$i & 1]);
        return $r;
    }],
    'is_int' => ['number', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = is_int($x[$i & 1]);
        return $r;
    }],
    'array_keys' => ['map', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = array_keys($x[$i & 1]);
        return $r;
    }],
    'get_class' => ['object', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = get_class($x[$i & 1]);
        return $r;
    }],
    'array_pop' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) { $a = $x[$i & 1]; while ($a) $r[$i & 1] = array_pop($a); }
        return $r;
    }],
    'class_exists' => ['class', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = class_exists($x[$i & 1]);
        return $r;
    }],
    'method_exists' => ['object', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = method_exists($x[$i & 1], 'getIterator');
        return $r;
    }],
    'defined' => ['constant', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = defined($x[$i & 1]);
        return $r;
    }],
    'file_get_contents' => ['file', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = file_get_contents($x[$i & 1]);
        return $r;
    }],
    'array_values' => ['map', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = array_values($x[$i & 1]);
        return $r;
    }],
    'end' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = end($x[$i & 1]);
        return $r;
    }],
    'array_slice' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = array_slice($x[$i & 1], 1, -1);
        return $r;
    }],
    'preg_replace' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = preg_replace('/[aeiou]+(r)/', '<$1>', $x[$i & 1]);
        return $r;
    }],
    'ltrim' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = ltrim($x[$i & 1]);
        return $r;
    }],
    'array_filter' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = array_filter($x[$i & 1], fn ($item) => $item % 3 > 0);
        return $r;
    }],
    'strtoupper' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = strtoupper($x[$i & 1]);
        return $r;
    }],
    'gettype' => ['number', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = gettype($x[$i & 1]);
        return $r;
    }],
    'var_export' => ['map', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = var_export($x[$i & 1], true);
        return $r;
    }],
    'is_numeric' => ['numeral', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = is_numeric($x[$i & 1]);
        return $r;
    }],
    'str_repeat' => ['size', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = str_repeat('ab', $x[$i & 1]);
        return $r;
    }],
    'rtrim' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = rtrim($x[$i & 1]);
        return $r;
    }],
    'is_resource' => ['stream', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = is_resource($x[$i & 1]);
        return $r;
    }],
    'preg_replace_callback' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = preg_replace_callback('/[A-Z]\w+/', fn ($found) => $found[0] . '!', $x[$i & 1]);
        return $r;
    }],
    'strtr' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = strtr($x[$i & 1], ['or' => 'and', 'ipsum' => 'x', '<' => '&lt;']);
        return $r;
    }],
    'array_unique' => ['words', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = array_unique($x[$i & 1]);
        return $r;
    }],
    'preg_split' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = preg_split('/[\s,]+/', $x[$i & 1]);
        return $r;
    }],
    'preg_quote' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = preg_quote($x[$i & 1], '/');
        return $r;
    }],
    'array_shift' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) { $a = $x[$i & 1]; while ($a) $r[$i & 1] = array_shift($a); }
        return $r;
    }],
    'is_dir' => ['file', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = is_dir($x[$i & 1]);
        return $r;
    }],
    'file_exists' => ['file', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = file_exists($x[$i & 1]);
        return $r;
    }],
    'restore_error_handler' => ['size', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) { for ($j = $x[$i & 1]; $j--;) set_error_handler(null); for ($j = $x[$i & 1]; $j--;) $r[$i & 1] = restore_error_handler(); }
        return $r;
    }],
    'set_error_handler' => ['handler', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) { $r[$i & 1] = set_error_handler($x[$i & 1]); restore_error_handler(); }
        return $r;
    }],
    'current' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = current($x[$i & 1]);
        return $r;
    }],
    'file_put_contents' => ['text', function (int $n, array $x) use ($file) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = file_put_contents($file, $x[$i & 1]);
        return $r;
    }],
    'ini_get' => ['setting', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = ini_get($x[$i & 1]);
        return $r;
    }],
    'reset' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = reset($x[$i & 1]);
        return $r;
    }],
    'is_callable' => ['function', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = is_callable($x[$i & 1]);
        return $r;
    }],
    'key' => ['map', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = key($x[$i & 1]);
        return $r;
    }],
    'array_reverse' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = array_reverse($x[$i & 1]);
        return $r;
    }],
    'strrpos' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = strrpos($x[$i & 1], 'Start');
        return $r;
    }],
    'is_scalar' => ['number', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = is_scalar($x[$i & 1]);
        return $r;
    }],
    'preg_match_all' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = preg_match_all('/(\w)(\w+)/', $x[$i & 1], $found);
        return $r;
    }],
    'is_float' => ['number', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = is_float($x[$i & 1]);
        return $r;
    }],
    'dirname' => ['path', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = dirname($x[$i & 1]);
        return $r;
    }],
    'is_file' => ['file', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = is_file($x[$i & 1]);
        return $r;
    }],
    'fclose' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) { $stream = fopen('php://memory', 'w+'); fwrite($stream, $x[$i & 1]); $r[$i & 1] = fclose($stream); }
        return $r;
    }],
    'min' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = min($x[$i & 1]);
        return $r;
    }],
    'is_bool' => ['number', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = is_bool($x[$i & 1]);
        return $r;
    }],
    'assert' => ['number', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = assert($x[$i & 1] > 0);
        return $r;
    }],
    'json_encode' => ['records', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = json_encode($x[$i & 1]);
        return $r;
    }],
    'array_unshift' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) { $a = $x[$i & 1]; $r[$i & 1] = array_unshift($a, $i); }
        return $r;
    }],
    'trigger_error' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = @trigger_error($x[$i & 1], E_USER_DEPRECATED);
        return $r;
    }],
    'extension_loaded' => ['extension', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = extension_loaded($x[$i & 1]);
        return $r;
    }],
    'stream_get_contents' => ['stream', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = stream_get_contents($x[$i & 1], null, 0);
        return $r;
    }],
    'max' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = max($x[$i & 1]);
        return $r;
    }],
    'realpath' => ['file', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = realpath($x[$i & 1]);
        return $r;
    }],
    'round' => ['number', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = round($x[$i & 1] / 7, 2);
        return $r;
    }],
    'fopen' => ['file', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = fopen($x[$i & 1], 'r');
        return $r;
    }],
    'stripos' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = stripos($x[$i & 1], 'NEEDLE');
        return $r;
    }],
    'str_contains' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = str_contains($x[$i & 1], 'needle');
        return $r;
    }],
    'ksort' => ['map', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) { $a = $x[$i & 1]; $r[$i & 1] = ksort($a); }
        return $r;
    }],
    'mb_strlen' => ['unicode', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = mb_strlen($x[$i & 1]);
        return $r;
    }],
    'ord' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = ord($x[$i & 1][$i & 7]);
        return $r;
    }],
    'array_search' => ['words', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = array_search('needle', $x[$i & 1]);
        return $r;
    }],
    'array_flip' => ['words', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = array_flip($x[$i & 1]);
        return $r;
    }],
    'constant' => ['constant', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = constant($x[$i & 1]);
        return $r;
    }],
    'sort' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) { $a = $x[$i & 1]; $r[$i & 1] = sort($a); }
        return $r;
    }],
    'version_compare' => ['version', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = version_compare($x[$i & 1], $x[0], '>=');
        return $r;
    }],
    'floor' => ['number', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = floor($x[$i & 1] / 7);
        return $r;
    }],
    'json_decode' => ['json', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = json_decode($x[$i & 1], true);
        return $r;
    }],
    'substr_count' => ['text', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = substr_count($x[$i & 1], 'or');
        return $r;
    }],
    'unserialize' => ['serialized', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = unserialize($x[$i & 1]);
        return $r;
    }],
    'iterator_to_array' => ['object', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = iterator_to_array($x[$i & 1]);
        return $r;
    }],
    'microtime' => ['number', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = microtime($x[$i & 1] > 0);
        return $r;
    }],
    'spl_object_hash' => ['object', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = spl_object_hash($x[$i & 1]);
        return $r;
    }],
    'fwrite' => ['text', function (int $n, array $x) use ($memory) {
        for ($i = 0; $i < $n; $i++) { rewind($memory); $r[$i & 1] = fwrite($memory, $x[$i & 1]); }
        return $r;
    }],
    'func_num_args' => ['list', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = count_arguments(...$x[$i & 1]);
        return $r;
    }],
    'array_diff' => ['words', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = array_diff($x[$i & 1], $x[0]);
        return $r;
    }],
    'serialize' => ['records', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = serialize($x[$i & 1]);
        return $r;
    }],
    'ceil' => ['number', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = ceil($x[$i & 1] / 7);
        return $r;
    }],
    'is_readable' => ['file', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = is_readable($x[$i & 1]);
        return $r;
    }],
    'get_debug_type' => ['object', function (int $n, array $x) {
        for ($i = 0; $i < $n; $i++) $r[$i & 1] = get_debug_type($x[$i & 1]);
        return $r;
    }],
];

$names = array_slice($argv, 2);
if ($argc < 2 || array_diff($names, array_keys($cases))) {
    fwrite(STDERR, "Give the path of PHP, and then any of: " . implode(' ', array_keys($cases)) . "\n");
    exit(2);
} elseif ($argv[1] === '--time') {
    echo json_encode(measure($names ? array_intersect_key($cases, array_flip($names)) : $cases, $file));
} else {
    compare(['php' => [$argv[1], '-n', __FILE__], 'native' => [readlink('/proc/self/exe')]], $names);
}
