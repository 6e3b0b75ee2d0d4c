<?php

echo 1 +;
