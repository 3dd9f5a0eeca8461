#!/usr/bin/env bash
# Profiles the example and its variants through a daemon of its own, which it leaves running. Run by `./dev demo`.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd -P)
programs=${ANEPROF_TEST_BIN:-$root/build/bin}
folder=${ANEPROF_DEMO_DIR:-$root/build/demo}
example=examples/keyword-spotter.mlpackage
cd "$root"

# After a reboot the number may be another program's.
is_running() { [ -f "$folder/pid" ] && ps -ww -o args= -p "$(cat "$folder/pid")" | grep -qF -- "$folder/data"; }

stop_daemon() {
  if is_running; then kill "$(cat "$folder/pid")"; fi
  while is_running; do sleep 0.1; done
  rm -rf "$folder"/{data,log,pid,stdout}
}

# Sets $url.
start_daemon() {
  mkdir -p "$folder"
  mkfifo "$folder/stdout"
  # Job control gives it a process group of its own, so that it outlives this terminal.
  set -m
  nohup "$programs/aneprofd" --listen 127.0.0.1:0 --data-dir "$folder/data" </dev/null >"$folder/stdout" 2>"$folder/log" &
  set +m
  echo $! >"$folder/pid"
  disown
  if ! read -r _ _ url <"$folder/stdout"; then
    cat "$folder/log" >&2
    exit 1
  fi
}

# record MODEL NAME; a change point needs a few points at each level.
record() {
  local run
  for run in 1 2 3 4 5; do
    "$programs/aneprof" profile --url "$url" "$1" --project demo --benchmark keyword-spotter --commit "$2-$run" \
      --compute-units "$setting" --no-cold --warmup-s 0.05 --budget-s 0.1 --cooldown-s 0 >/dev/null
  done
}

case ${1:-} in
  "") ;;
  stop)
    if is_running; then echo "Stopping the demo's daemon."; else echo "The demo's daemon is not running."; fi
    stop_daemon
    exit
    ;;
  *)
    echo "usage: ./dev demo [stop]" >&2
    exit 2
    ;;
esac

stop_daemon
trap stop_daemon EXIT
start_daemon

printf '$ build/bin/aneprof profile %s --ops\n\n' "$example"
"$programs/aneprof" profile --url "$url" "$example" --ops --cooldown-s 5

printf '\nMeasuring three variants of it, five times each, as if they were commits.\n\n'
if [ "$(uname -s)" = Darwin ]; then setting=all; else setting=cpu_only; fi
record "$example" original
record examples/variants/two-seconds.mlpackage two-sec
record examples/variants/unrolled.mlpackage unrolled
"$programs/aneprof" history --url "$url" --project demo
trap - EXIT

cat <<TEXT

The demo's daemon is still running. To do the same with curl, here:

  curl -s $url/v1/jobs -H 'Prefer: wait=60' -d '{"model": {"path": "'"\$PWD"'/$example"}}'
  curl -s '$url/v1/jobs/JOB_ID/report?ops=true'
  curl -s '$url/v1/history?benchmark=keyword-spotter'

Stop it, and delete its data, with ./dev demo stop. Its dashboard is at $url/
TEXT
