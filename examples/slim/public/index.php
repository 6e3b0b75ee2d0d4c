<?php
// A catalogue on Debian's php-slim and php-twig.

require __DIR__ . '/../bootstrap.php';

use Psr\Http\Message\ResponseInterface as Response;
use Psr\Http\Message\ServerRequestInterface as Request;

function products(int $count): array
{
    return array_map(
        fn (int $id) => ['id' => $id, 'name' => "Tea & biscuits <$id>", 'price' => $id * 1.25, 'tags' => ['new', "lot-$id"]],
        range(1, $count),
    );
}

$app = new Slim\App();
$app->getContainer()['view'] = fn () => view();

$app->add(function (Request $request, Response $response, callable $next) {
    return $next($request, $response)->withHeader('X-Frame-Options', 'DENY');
});

$app->get('/products', function (Request $request, Response $response) {
    $count = min(max((int) $request->getQueryParam('count', 20), 1), 1000);
    return $response->write($this->view->render('products.html', ['products' => products($count)]));
});

$app->get('/products/{id:[1-9][0-9]?}', function (Request $request, Response $response, array $route) {
    return $response->withJson(array_last(products((int) $route['id'])));
});

$app->post('/orders', function (Request $request, Response $response) {
    return $response->withJson(['ordered' => $request->getParsedBody()], 201);
});

$app->run();
