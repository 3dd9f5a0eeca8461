# shellcheck shell=bash
# The PostgreSQL of `./dev demo --fleet`. It has no port, but a socket in a private folder. Sourced by demo.sh.
: "${folder:?}"

# It refuses to run as root.
as_its_owner() {
  if [ "$(id -u)" = 0 ]; then (cd / && setpriv --reuid=nobody "$@"); else "$@"; fi
}

# Sets $database. The folder is in /tmp because a socket's path must be short.
start_postgres() {
  local home
  home=$(mktemp -d /tmp/aneprof-demo.XXXXXX)
  mkdir -p "$folder"
  ln -s "$home" "$folder/postgres"
  ln -s "${ANEPROF_TEST_POSTGRESQL_BIN:?}" "$home/bin"
  [ "$(id -u)" != 0 ] || chown nobody "$home"
  as_its_owner "$home/bin/initdb" -U aneprof -E UTF8 --no-locale --auth=trust --no-sync "$home/data" >/dev/null
  LC_ALL=C as_its_owner "$home/bin/pg_ctl" start --silent --wait -D "$home/data" -l "$home/log" -o "-h '' -k $home"
  # shellcheck disable=SC2034
  database="postgresql://aneprof@/postgres?host=$home"
}

stop_postgres() {
  local home
  home=$(readlink "$folder/postgres") || return 0
  if as_its_owner "$home/bin/pg_ctl" status -D "$home/data" >/dev/null 2>&1; then
    as_its_owner "$home/bin/pg_ctl" stop --silent --wait -D "$home/data" -m immediate
  fi
  if [ -f "$home/log" ]; then cp "$home/log" "$folder/postgres.log"; fi
  rm -rf "$home" "$folder/postgres"
}
