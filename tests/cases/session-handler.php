<?php
class Traced implements SessionHandlerInterface, SessionIdInterface, SessionUpdateTimestampHandlerInterface
{
    private int $count = 0;

    public function open($path, $name): bool { echo "open($name) "; return true; }
    public function close(): bool { echo 'close '; return true; }
    public function read($id): string { echo "read($id) "; return 'a|i:1;'; }
    public function write($id, $data): bool { echo "write($id, $data) "; return true; }
    public function destroy($id): bool { echo "destroy($id) "; return true; }
    public function gc($lifetime): int { return 3; }
    public function create_sid(): string { return 'id' . ++$this->count; }
    public function validateId($id): bool { return false; }
    public function updateTimestamp($id, $data): bool { echo "touch($id) "; return true; }
    public function __destruct() { echo "destruct\n"; }
}

ob_start();
session_set_save_handler(new Traced());
$steps = [
    session_start(...), session_regenerate_id(...), fn () => session_regenerate_id(true), session_commit(...),
    session_start(...), fn () => session_decode('b|a:1:{i:0;i:2;}'), session_encode(...), session_reset(...),
    session_gc(...), session_abort(...), session_status(...), fn () => session_start(['use_strict_mode' => true]),
    session_unset(...), session_destroy(...), session_id(...), session_module_name(...), session_get_cookie_params(...),
    fn () => session_start(['serialize_handler' => 'php', 'read_and_close' => true]), session_start(...),
];
foreach ($steps as $step) {
    echo json_encode([$step(), $_SESSION]), "\n";
}
