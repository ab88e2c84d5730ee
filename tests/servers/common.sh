# shellcheck shell=bash
# For tests that start and stop servers.

# Below the range that the kernel hands out, so that it stays free while a server starts or is down.
free_port() {
    python3 -IS <<'END'
import contextlib, random, socket
for port in random.sample(range(10000, 32000), 100):
    with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
        print(port)
        break
END
}

is_gone() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

# certificate NAME: NAME.crt for 127.0.0.1, NAME.key, and both in NAME.pem.
certificate() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$1" \
        -addext subjectAltName=IP:127.0.0.1 -keyout "$1.key" -out "$1.crt" 2>/dev/null
    cat "$1".{crt,key} >"$1.pem"
}
