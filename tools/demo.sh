#!/usr/bin/env bash
# Profiles the example and its variants through a daemon of its own, which it leaves running. Run by `./dev demo`.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd -P)
programs=${ANEPROF_TEST_BIN:-$root/build/bin}
folder=${ANEPROF_DEMO_DIR:-$root/build/demo}
example=examples/keyword-spotter.mlpackage
cd "$root"
# shellcheck source=tools/demo_postgres.sh
source tools/demo_postgres.sh

# is_running FOLDER; after a reboot the number may be another program's.
is_running() { [ -f "$1/pid" ] && ps -ww -o args= -p "$(cat "$1/pid")" | grep -qF -- "$1/data"; }

stop_daemon() {
  if is_running "$1"; then kill "$(cat "$1/pid")"; fi
  while is_running "$1"; do sleep 0.1; done
  rm -f "$1"/{pid,stdout}
}

stop_all() {
  stop_daemon "$folder"
  stop_daemon "$folder/second"
  stop_postgres
}

delete_data() { rm -rf "$folder"/{data,log,output,postgres.log,settings.csv} "$folder"/second/{data,log}; }

# give_up STATUS COMMAND; stops what the demo started, and keeps what would explain the failure.
give_up() {
  local log
  set +e
  stop_all
  {
    printf '\nThe demo failed with status %s at: %s\n' "$1" "${step:-$2}"
    for log in "$folder"/{postgres.log,second/log,log}; do
      if [ -s "$log" ]; then printf '\nThe end of %s:\n' "$log" && tail -n 10 "$log"; fi
    done
    printf '\nIts output, logs and data stay in %s until the next ./dev demo or ./dev demo stop.\n' "$folder"
  } >&2
}

# ask ARGUMENT...; runs aneprof, and keeps what it prints.
ask() {
  step="aneprof $*"
  echo "\$ $step" >>"$folder/output"
  "$programs/aneprof" --url "$url" "$@" | tee -a "$folder/output" || return
  step=
}

# start_daemon FOLDER [FLAG...]; sets $url.
start_daemon() {
  local own=$1
  shift
  mkdir -p "$own"
  mkfifo "$own/stdout"
  step="starting aneprofd"
  # With a process group of its own, and deaf to SIGHUP, it outlives this terminal. Apple's nohup cannot be used,
  # since it fails where there is no console, as over ssh or under launchd.
  set -m
  (
    trap '' HUP
    exec "$programs/aneprofd" --listen 127.0.0.1:0 --data-dir "$own/data" "$@"
  ) </dev/null >"$own/stdout" 2>"$own/log" &
  set +m
  echo $! >"$own/pid"
  disown
  read -r _ _ url <"$own/stdout"
  step=
}

# record MODEL NAME; a change point needs a few points at each level.
record() {
  local run arguments report
  for run in 1 2 3 4 5; do
    arguments=(profile "$1" --project demo --benchmark keyword-spotter --commit "$2-$run"
      --compute-units "$setting" --no-cold --warmup-s 0.05 --budget-s 0.1 --cooldown-s 0)
    step="aneprof ${arguments[*]}"
    # The report is of no interest unless it tells of a failure.
    if ! report=$(ask "${arguments[@]}"); then
      echo "$report" >&2
      exit 1
    fi
  done
}

show() {
  printf '\n$ build/bin/aneprof %s\n\n' "$*"
  ask "$@"
}

show_fleet() {
  start_postgres
  start_daemon "$folder/second" --database "$database" --machine second --labels spare --lease-s 6
  local second=$url
  start_daemon "$folder" --database "$database" --machine first --lease-s 6
  show machines
  show profile "$example" --on label=spare --cooldown-s 5
  trap - EXIT
  cat <<TEXT

Two daemons share one queue in PostgreSQL. Both are on this machine, so they take turns to measure.
Either serves it all, and the second is at $second. To see a machine get lost:

  kill -9 $(cat "$folder/second/pid"); sleep 7; build/bin/aneprof machines --url $url

Stop them, and delete their data, with ./dev demo stop. The dashboard is at $url/
TEXT
}

case ${1:-} in
  "" | --fleet) ;;
  stop)
    if is_running "$folder"; then echo "Stopping the demo's daemon."; else echo "The demo's daemon is not running."; fi
    stop_all
    delete_data
    exit
    ;;
  *)
    echo "usage: ./dev demo [--fleet | stop]" >&2
    exit 2
    ;;
esac

stop_all
delete_data
trap 'give_up $? "$BASH_COMMAND"' EXIT
if [ "${1:-}" = --fleet ]; then
  show_fleet
  exit
fi
start_daemon "$folder"

printf '$ build/bin/aneprof profile %s --ops\n\n' "$example"
ask profile "$example" --ops --cooldown-s 5 --report "csv=$folder/settings.csv"

printf '\nMeasuring three variants of it, five times each, as if they were commits.\n\n'
# That profile had every setting that the daemon offers. Linux, an Intel Mac and a virtual one have no `all`.
if grep -q ',all,' "$folder/settings.csv"; then setting=all; else setting=cpu_only; fi
record "$example" original
record examples/variants/two-seconds.mlpackage two-sec
record examples/variants/unrolled.mlpackage unrolled
ask history --project demo
trap - EXIT

cat <<TEXT

The demo's daemon is still running. To do the same with curl, here:

  curl -s $url/v1/jobs -H 'Prefer: wait=60' -d '{"model": {"path": "'"\$PWD"'/$example"}}'
  curl -s '$url/v1/jobs/JOB_ID/report?ops=true'
  curl -s '$url/v1/history?benchmark=keyword-spotter'

Stop it, and delete its data, with ./dev demo stop. Its dashboard is at $url/
TEXT
