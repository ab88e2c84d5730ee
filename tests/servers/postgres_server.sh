# shellcheck shell=bash
# A scratch PostgreSQL on loopback. Its superuser is postgres, with no password; every other role
# must give one.
# shellcheck source=common.sh
. "$ROOT/tests/servers/common.sh"

# sql URL STATEMENTS
sql() { psql -XAtq -v ON_ERROR_STOP=1 -d "$1" -c "$2"; }

# as_server COMMAND...: the server refuses to run as root.
as_server() {
    if [ "$(id -u)" = 0 ]; then
        (cd / && setpriv --reuid=postgres --regid=postgres --clear-groups "$@")
    else
        "$@"
    fi
}

# start_postgres FOLDER: creates the cluster if need be, and sets POSTGRES to the superuser's URL.
# Other users must be able to reach FOLDER.
start_postgres() {
    local programs port
    programs=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
    [ -x "$programs/initdb" ] || programs=$(dirname "$(command -v initdb)")
    [ -x "$programs/initdb" ] || fail 'PostgreSQL is missing: install the package postgresql'
    if [ ! -e "$1/data" ]; then
        [ "$(id -u)" != 0 ] || chown postgres "$1"
        as_server "$programs/initdb" --no-sync -E UTF8 --locale=C.UTF-8 -U postgres "$1/data" \
            >"$1/initdb.log" 2>&1 || fail "$(cat "$1/initdb.log")"
        printf 'host all %s 127.0.0.1/32 %s\n' postgres trust all scram-sha-256 >"$1/data/pg_hba.conf"
        free_port >"$1/port"
    fi
    port=$(<"$1/port")
    as_server "$programs/pg_ctl" start -s -w -D "$1/data" -l "$1/data/log" \
        -o "-h 127.0.0.1 -p $port -k '' -c max_connections=120" || fail "$(tail "$1/data/log")"
    export POSTGRES=postgresql://postgres@127.0.0.1:$port/postgres
}

# stop_postgres FOLDER SIGNAL: sends it to the server and its workers, and waits for their end.
stop_postgres() {
    local server process processes
    [ -e "$1/data/postmaster.pid" ] || return 0
    server=$(head -n 1 "$1/data/postmaster.pid")
    read -ra processes <<<"$server $(grep -slx "PPid:.$server" /proc/[0-9]*/status |
        cut -d/ -f3 | xargs)"
    kill "-$2" "${processes[@]}" 2>/dev/null || :
    for process in "${processes[@]}"; do wait_for is_gone "$process"; done
    rm -f "$1/data/postmaster.pid"
}
