<?php
$data = str_repeat('The quick brown fox ', 20);
foreach (hash_algos() as $algorithm) {
    $context = hash_init($algorithm);
    hash_update($context, substr($data, 0, 130));
    $copy = clone $context;
    hash_update($copy, substr($data, 130));
    echo $algorithm, ' ', substr(hash_final($copy), -8), ' ', substr(hash($algorithm, $data), -8), "\n";
}
echo hash_pbkdf2('sha1', 'password', 'salt', 2, 50), ' ', bin2hex(hash_hkdf('sha256', 'key', 40, 'info')), "\n";
foreach (['ab', '_1...salt', '$1$a+b$', '$5$rounds=1000$a=$', '$2x$04$abcdefghijklmnopqrstuv', '$9$'] as $salt) {
    echo crypt("p\xe4ssword!", $salt), "\n";
}
$hash = password_hash('secret', PASSWORD_DEFAULT, ['cost' => 4]);
var_dump(password_verify('secret', $hash), password_verify('other', $hash), password_needs_rehash($hash, null));
