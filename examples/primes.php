<?php
// Counts the primes below the first argument with the sieve of Eratosthenes.
function countPrimes(int $limit): int
{
    $isComposite = array_fill(0, $limit, false);
    $count = 0;
    for ($n = 2; $n < $limit; $n++) {
        if ($isComposite[$n]) {
            continue;
        }
        $count++;
        for ($multiple = $n * $n; $multiple < $limit; $multiple += $n) {
            $isComposite[$multiple] = true;
        }
    }
    return $count;
}

$limit = (int) ($argv[1] ?? 2_000_000);
echo countPrimes($limit), " primes lie below $limit\n";
