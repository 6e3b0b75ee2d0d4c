<b><?= $name ?></b>
<?php
$greeting = "Hello, $name";
return __LINE__;
