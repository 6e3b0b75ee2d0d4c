<?php

/** Its code is the response's status. */
final class Refusal extends Exception
{
}

final class Guestbook
{
    private PDO $database;

    public function __construct(private string $folder)
    {
        is_dir($folder) || mkdir($folder, 0700, true);
        $this->database = new PDO("sqlite:$folder/book.sqlite", options: [PDO::ATTR_PERSISTENT => true]);
        $this->database->exec(
            'CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, name TEXT, message TEXT, picture_type TEXT)',
        );
    }

    public function latest(): array
    {
        return $this->database->query('SELECT * FROM entries ORDER BY id DESC LIMIT 50')->fetchAll(PDO::FETCH_OBJ);
    }

    public function picture(int $id): ?object
    {
        $query = $this->database->prepare('SELECT picture_type FROM entries WHERE id = ?');
        $query->execute([$id]);
        $type = $query->fetchColumn();
        return $type ? (object) ['type' => $type, 'path' => "$this->folder/picture-$id"] : null;
    }

    public function sign(string $name, string $message, ?array $upload): void
    {
        if ($name === '' || $message === '') {
            throw new Refusal('Please give a name and a message.', 422);
        }
        $type = match ($upload['error'] ?? UPLOAD_ERR_NO_FILE) {
            UPLOAD_ERR_NO_FILE => null,
            UPLOAD_ERR_OK => self::typeOf($upload['tmp_name']),
            default => throw new Refusal('The picture is too large, or did not arrive whole.', 422),
        };
        $this->database->beginTransaction();
        $this->database->prepare('INSERT INTO entries VALUES (NULL, ?, ?, ?)')->execute([$name, $message, $type]);
        if ($type && !move_uploaded_file($upload['tmp_name'], "$this->folder/picture-{$this->database->lastInsertId()}")) {
            throw new RuntimeException('The picture could not be stored.');
        }
        $this->database->commit();
    }

    private static function typeOf(string $path): string
    {
        $type = @getimagesize($path)['mime'] ?? null;
        return in_array($type, ['image/gif', 'image/jpeg', 'image/png'], true)
            ? $type
            : throw new Refusal('The picture must be a GIF, a JPEG or a PNG.', 422);
    }
}
