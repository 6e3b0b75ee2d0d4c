# Servers on loopback that end with the script that reads this. Their files are in $work.

work=$(mktemp -d)
started=""
trap 'status=$?; [ $status = 0 ] || tail -n 20 "$work/log" >&2; kill $started 2>/dev/null || :; wait; rm -rf "$work"; exit $status' EXIT
trap 'exit 1' INT TERM

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# Leaves the process's id in $last.
start() {
    "$@" >>"$work/log" 2>&1 &
    last=$!
    started="$started $last"
}

# Takes the contents of the http block.
start_nginx() {
    {
        echo "daemon off; master_process off; pid $work/nginx.pid; events {} http { access_log off;"
        echo "client_max_body_size 16m; keepalive_requests 1000000;"
        for kind in client_body fastcgi proxy scgi uwsgi; do echo "${kind}_temp_path $work/$kind;"; done
        echo "$1 }"
    } >"$work/nginx.conf"
    start /usr/sbin/nginx -e stderr -c "$work/nginx.conf"
}

# Takes PORT/PATH.
await() {
    curl -sf -o /dev/null --retry 30 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$1"
}

# What examples/slim answers on a port.
slim_transcript() {
    ask() { curl -s -H 'Host: localhost' -w '\n%{http_code} %{content_type} %header{x-frame-options}\n' "$@"; }
    ask "http://127.0.0.1:$1/products?count=3" "http://127.0.0.1:$1/products/7"
    ask -H 'Accept: application/json' "http://127.0.0.1:$1/missing" "http://127.0.0.1:$1/orders"
    ask -d 'items[]=tea&items[]=jam' "http://127.0.0.1:$1/orders"
    ask --json '{"items": [1.5]}' "http://127.0.0.1:$1/orders"
}
