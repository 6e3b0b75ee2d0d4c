<?php

return "Hello, $user!";
