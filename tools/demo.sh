#!/usr/bin/env bash
# Profiles the example through a daemon of its own, and leaves nothing behind. Run by `./dev demo`.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd -P)
programs=${ANEPROF_TEST_BIN:-$root/build/bin}
example=examples/keyword-spotter.mlpackage
cd "$root"

folder=$(mktemp -d)
mkfifo "$folder/stdout"
"$programs/aneprofd" --listen 127.0.0.1:0 --data-dir "$folder/data" >"$folder/stdout" 2>"$folder/log" &
daemon=$!
trap 'kill "$daemon" 2>/dev/null && wait "$daemon"; rm -rf "$folder"' EXIT
if ! read -r _ _ url <"$folder/stdout"; then
  cat "$folder/log" >&2
  exit 1
fi

printf '$ build/bin/aneprof profile %s --ops\n\n' "$example"
"$programs/aneprof" profile --url "$url" "$example" --ops

cat <<TEXT

The demo's daemon has done its work. To do the same with curl, start one with build/bin/aneprofd. Then, here:

  curl -s localhost:7468/v1/jobs -H 'Prefer: wait=60' -d '{"model": {"path": "'"\$PWD"'/$example"}}'
  curl -s 'localhost:7468/v1/jobs/JOB_ID/report?ops=true'
  curl -s 'localhost:7468/v1/history?benchmark=keyword-spotter'
TEXT
