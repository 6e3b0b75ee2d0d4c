<?php
// Each append would copy the whole array or string if the operand of count() or substr() were still held.
class Log
{
    public array $lines = [];
    public string $text = 'x';

    public function fill(): void
    {
        for ($i = 0; $i < 300000; $i++) {
            $this->lines[count($this->lines)] = $i;
            $this->text .= substr($this->text, -1);
        }
    }
}
$log = new Log();
$log->fill();
echo count($log->lines), ' ', strlen($log->text), "\n";
