<?php
set_error_handler(function ($level, $message, $file, $line) { echo "$line: $message\n"; });

#[\NoDiscard('check it')]
function save(): bool { return true; }

#[\Deprecated('use LIMIT', since: '1.0')]
const MAXIMUM = 3;

class Store {
    #[\Deprecated]
    const SIZE = 4;

    #[\NoDiscard]
    public function flush(): int { return 0; }
}

save();
(void) save();
$saved = save();
(new Store)->flush();
for ($round = 0; $round < 2; $round++) {
    echo MAXIMUM + Store::SIZE, "\n";
}
