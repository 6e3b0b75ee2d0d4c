<?php
eval(<<<'CODE'
    echo basename(__FILE__), "\n";
    CODE);
