<?php
function show(callable $step): void
{
    try {
        echo json_encode($step()), "\n";
    } catch (Throwable $error) {
        echo $error::class, ' ', $error->getCode(), ' ', $error->getMessage(), ' ', json_encode($error->errorInfo ?? null), "\n";
    }
}

class Row
{
    private $name;
    public $id;

    public function __construct(public $tag = null)
    {
        $this->tag .= $this->name;
    }
}

class Logged extends PDOStatement
{
    protected function __construct(public string $label)
    {
    }
}

show(fn () => new PDO('x'));
show(fn () => new PDO('x:y'));
show(fn () => new PDO('sqlite:/missing/folder/file'));
$db = PDO::connect('sqlite::memory:');
show(fn () => [$db::class, $db->errorCode(), $db->getAttribute(PDO::ATTR_DRIVER_NAME)]);
show(fn () => $db->exec("CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT UNIQUE, size REAL); INSERT INTO t VALUES (1, 'x', 1.5), (2, 'y', NULL)"));
show(fn () => $db->exec('INSERT INTO t VALUES (1, 1, 1)'));
show(fn () => $db->errorInfo());
show(fn () => $db->query('SELEC'));
show(fn () => $db->commit());
show(fn () => $db->getAttribute(PDO::ATTR_AUTOCOMMIT));

$insert = $db->prepare('INSERT INTO t (name, size) VALUES (:name, :size)');
$insert->bindParam('name', $name);
$insert->bindValue(':size', '3x', PDO::PARAM_INT);
$db->beginTransaction();
foreach (['a', "b'\0c"] as $name) {
    show(fn () => [$insert->execute(), $insert->rowCount(), $db->lastInsertId(), $db->inTransaction()]);
}
show(fn () => $db->query('SELECT * FROM t WHERE id > 2')->fetchAll(PDO::FETCH_NUM));
show(fn () => $db->rollBack());
show(fn () => $insert->execute(['nothing' => 1]));

$types = $db->prepare('SELECT typeof(?), typeof(?), typeof(?), ?');
show(fn () => [$types->execute([1, null, true, 0.1]), $types->fetch(PDO::FETCH_NUM), $types->fetch()]);

$rows = fn () => $db->query('SELECT name, id FROM t');
$modes = [
    [PDO::FETCH_BOTH], [PDO::FETCH_OBJ], [PDO::FETCH_COLUMN, 1], [PDO::FETCH_KEY_PAIR], [PDO::FETCH_CLASS, 'Row', ['t']],
    [PDO::FETCH_CLASS | PDO::FETCH_PROPS_LATE, 'Row', ['t']], [PDO::FETCH_FUNC, fn ($a, $b) => "$a$b"],
    [PDO::FETCH_ASSOC | PDO::FETCH_GROUP], [PDO::FETCH_BOTH | PDO::FETCH_UNIQUE], [PDO::FETCH_COLUMN | PDO::FETCH_GROUP],
    [PDO::FETCH_CLASS, 'Missing'],
];
foreach ($modes as $mode) {
    show(fn () => $rows()->fetchAll(...$mode));
}
show(fn () => iterator_to_array($db->query('SELECT 1 a, 2 a, 3 b', PDO::FETCH_NAMED)));
show(fn () => [$rows()->fetchObject('Row'), $rows()->fetchColumn(1), $rows()->getColumnMeta(0), $db->quote("a'b")]);
show(fn () => $rows()->fetchColumn(5));
$bound = $rows();
$bound->bindColumn('id', $id, PDO::PARAM_INT);
$bound->bindColumn(1, $text);
while ($bound->fetch(PDO::FETCH_BOUND)) {
    var_dump($id, $text);
}

$db->createFunction('twice', fn ($value) => $value . $value);
$db->createFunction('fail', fn () => throw new LogicException('from SQL', 7));
$db->createAggregate('joined', fn ($all, $row, $value) => "$all$row$value", fn ($all) => "[$all]");
$db->createCollation('backwards', fn ($left, $right) => $right <=> $left);
show(fn () => $db->query('SELECT twice(name) FROM t ORDER BY name COLLATE backwards')->fetchAll(PDO::FETCH_COLUMN));
show(fn () => $db->query('SELECT joined(name) FROM t')->fetchColumn());
show(fn () => $db->query('SELECT fail()'));

$db->setAttribute(PDO::ATTR_STATEMENT_CLASS, ['Logged', ['mine']]);
$db->setAttribute(PDO::ATTR_STRINGIFY_FETCHES, true);
$db->setAttribute(PDO::ATTR_CASE, PDO::CASE_UPPER);
$db->setAttribute(PDO::ATTR_DEFAULT_FETCH_MODE, PDO::FETCH_ASSOC);
show(fn () => [$rows(), $db->query('SELECT * FROM t')->fetch()]);
$db->setAttribute(PDO::ATTR_ERRMODE, PDO::ERRMODE_SILENT);
show(fn () => [$db->query('SELECT * FROM missing'), $db->errorInfo()]);
