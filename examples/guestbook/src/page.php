<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Guestbook</title>
<link rel="stylesheet" href="/style.css">
<h1>Guestbook</h1>
<?php if ($notice): ?>
<p role="status"><?= htmlspecialchars($notice) ?></p>
<?php endif ?>
<form method="post" action="/entries" enctype="multipart/form-data">
  <input type="hidden" name="token" value="<?= $token ?>">
  <label>Name <input name="name" value="<?= htmlspecialchars($field('name')) ?>" required></label>
  <label>Message <textarea name="message" required><?= htmlspecialchars($field('message')) ?></textarea></label>
  <label>Picture <input type="file" name="picture" accept="image/*"></label>
  <button>Sign</button>
</form>
<?php foreach ($book->latest() as $entry): ?>
<article>
  <h2><?= htmlspecialchars($entry->name) ?></h2>
  <p><?= nl2br(htmlspecialchars($entry->message)) ?></p>
  <?php if ($entry->picture_type): ?><img src="/pictures/<?= $entry->id ?>" alt=""><?php endif ?>
</article>
<?php endforeach ?>
