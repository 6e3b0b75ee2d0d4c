<?php
$code = "<?php\nclass A { const LIST = 1; function new() { return \"a\$b[0]\" . A::LIST; } } // end";
foreach ([0, TOKEN_PARSE] as $flags) {
    echo implode(' ', array_map(fn ($token) => is_array($token) ? token_name($token[0]) : $token, token_get_all($code, $flags))), "\n";
}
$last = array_last(PhpToken::tokenize($code));
var_dump($last->id, $last->line, $last->pos, $last->is([T_COMMENT]), $last->isIgnorable(), "$last");
