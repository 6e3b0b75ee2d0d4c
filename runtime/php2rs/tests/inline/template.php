<p><?= $user ?></p>
