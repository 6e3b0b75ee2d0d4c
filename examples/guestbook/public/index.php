<?php
// A guestbook with a form, a session, SQLite and an upload. GUESTBOOK_DATA names the folder for its data.

require __DIR__ . '/../src/Guestbook.php';

$data = getenv('GUESTBOOK_DATA') ?: dirname(__DIR__) . '/data';
$book = new Guestbook($data);
$path = parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH) ?: '';

if (preg_match('~^/pictures/(\d+)$~', $path, $match) && $picture = $book->picture((int) $match[1])) {
    header("Content-Type: $picture->type");
    readfile($picture->path);
    exit;
}

session_start(['save_path' => $data, 'cookie_httponly' => true, 'cookie_samesite' => 'Lax', 'use_strict_mode' => true]);
$token = $_SESSION['token'] ??= bin2hex(random_bytes(16));
$field = fn (string $name): string => is_string($_POST[$name] ?? null) ? trim($_POST[$name]) : '';
$notice = $_SESSION['notice'] ?? null;
unset($_SESSION['notice']);

if ($path === '/entries' && $_SERVER['REQUEST_METHOD'] === 'POST') {
    try {
        if (!hash_equals($token, $field('token'))) {
            throw new Refusal('The form has expired. Please send it again.', 403);
        }
        $book->sign($field('name'), $field('message'), $_FILES['picture'] ?? null);
        $_SESSION['notice'] = "Thank you, {$field('name')}.";
        header('Location: /', true, 303);
        exit;
    } catch (Refusal $refusal) {
        http_response_code($refusal->getCode());
        $notice = $refusal->getMessage();
    }
} elseif ($path !== '/') {
    http_response_code(404);
    $notice = 'There is no such page.';
}

require __DIR__ . '/../src/page.php';
