<?php
session_save_path(getenv('SCRATCH'));
if (isset($_GET['logged'])) {
    session_set_save_handler(new class extends SessionHandler {
        public function write(string $id, string $data): bool
        {
            echo " wrote $data";
            return parent::write($id, $data);
        }
    });
}
if (isset($_GET['id'])) {
    session_id($_GET['id']);
    session_set_cookie_params(['httponly' => true, 'samesite' => 'Strict']);
}
session_start();
$_SESSION['visits'] = ($_SESSION['visits'] ?? 0) + 1;
$_SESSION['list'][] = new ArrayObject([1.5]);
$_SESSION['same'] = &$_SESSION['visits'];
echo session_encode();
if (isset($_GET['destroy'])) {
    session_destroy();
}
