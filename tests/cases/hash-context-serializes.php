<?php
foreach (['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512/256', 'sha512'] as $algorithm) {
    $context = hash_init($algorithm);
    hash_update($context, 'abc');
    echo $algorithm, ' ', md5(serialize($context)), ' ';
    hash_update($context, str_repeat('0123456789', 33));
    echo json_encode(array_values(array_filter($context->__serialize()[2], 'is_int'))[5]), ' ';
    $resumed = unserialize(serialize($context));
    hash_update($resumed, 'the end');
    echo hash_final($resumed), "\n";
}
try {
    serialize(hash_init('md5', HASH_HMAC, 'key'));
} catch (Exception $exception) {
    echo $exception->getMessage(), "\n";
}
