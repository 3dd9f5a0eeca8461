# shellcheck shell=bash
# `./dev test`. Sourced by ./dev, which sets $root, $build and $logs.
: "${root:?}" "${build:?}" "${logs:?}"

# area_column NUMBER AREA...; prints the words in that column of tests/areas.txt, each once.
area_column() {
  awk -F '|' -v column="$1" -v areas=" ${*:2} " '
    !/^#/ { gsub(/ /, "", $1); if (areas == "  " || index(areas, " " $1 " ")) print $column }
  ' "$root/tests/areas.txt" | tr -s ' ' '\n' | grep . | sort -u || true
}

is_area() { area_column 1 | grep -qxF -e "$1"; }

# install_needs_of AREA...
install_needs_of() {
  local need
  need_python
  for need in $(area_column 2 "$@"); do
    case $need in
      browser) need_browser ;;
      double) if can_build_double; then configure_double && compile "$build/double"; fi ;;
      packaging) need_packaging_tools ;;
      servers) need_servers ;;
      *) need_python "$need" ;;
    esac
  done
}

# run_pytest REPORT [PYTEST_ARGUMENT...]
# pytest keeps the terminal, for its colours and its debugger, so its evidence is a report and not a log.
run_pytest() {
  local report=$logs/$1.xml status=0
  shift
  # Most tests spend part of their time waiting for a daemon, so one more process than cores keeps the cores busy.
  PYTEST_XDIST_AUTO_NUM_WORKERS=${PYTEST_XDIST_AUTO_NUM_WORKERS:-$(($(getconf _NPROCESSORS_ONLN) + 1))} \
    "${python:?}" -m pytest "--junitxml=$report" --numprocesses=auto --dist=worksteal "$@" || status=$?
  # Status 1 means that tests failed. The other parts of a long run still have something to say then.
  [ "$status" -le 1 ] || fail "pytest stopped with status $status. Its report is $report."
  [ "$status" = 0 ] || failed_reports="$failed_reports $report"
}

# run_unit_tests BUILD_DIRECTORY [DOCTEST_ARGUMENT...]
run_unit_tests() {
  compile "$1" unit-tests
  logged unit-tests "$1/bin/unit-tests" "${@:2}"
  # doctest reports success when a mistyped filter has chosen nothing.
  if grep -qE 'test cases: +0 ' "$logs/unit-tests.log"; then fail "no unit test matches the options." 2; fi
}

# Only the daemon is instrumented, since the worker's threads belong to its engine, which comes already built.
build_with_thread_sanitizer() {
  local program
  configure_native "$build/threads" -DSANITIZE=thread
  compile "$build/threads" aneprofd
  for program in "$build"/bin/*; do
    [ "${program##*/}" = aneprofd ] || ln -sf "$program" "$build/threads/bin/"
  done
}

# repeat_areas HOW; runs those of the chosen $areas that tests/areas.txt repeats in that way.
repeat_areas() {
  local how=$1 area arguments=()
  for area in $areas; do
    if area_column 3 "$area" | grep -qx "$how"; then arguments+=("tests/e2e/$area"); fi
  done
  [ ${#arguments[@]} -gt 0 ] || return 0
  arguments+=(${options[@]+"${options[@]}"})
  case $how in
    postgresql)
      need_servers
      ANEPROF_TEST_DATABASE=postgresql run_pytest "tests-$how" "${arguments[@]}"
      ;;
    address)
      configure_native "$build/sanitized" -DSANITIZE=address
      compile "$build/sanitized" all test-programs
      run_unit_tests "$build/sanitized"
      ANEPROF_TEST_BIN=$build/sanitized/bin run_pytest "tests-$how" -m "not costly" "${arguments[@]}"
      ;;
    thread)
      build_with_thread_sanitizer
      ANEPROF_TEST_BIN=$build/threads/bin TSAN_OPTIONS=halt_on_error=1 run_pytest "tests-$how" "${arguments[@]}"
      ;;
  esac
}

run_slow_suites() {
  need_python torch converters resolver
  need_firefox
  need_servers
  run_pytest tests-full -rP tests/full
}

# run_tests [--unit | --full] [AREA | PATH]... [OPTION...]
run_tests() {
  local mode=usual areas="" paths=() options=() failed_reports="" area how
  case ${1:-} in --unit | --full) mode=${1#--} && shift ;; esac
  while [ "$mode" != unit ] && [ $# -gt 0 ] && [ "${1#-}" = "$1" ]; do
    area=${1#tests/e2e/}
    area=${area%%/*}
    is_area "$area" || fail "there is no area \"$area\". The areas are: $(area_column 1 | xargs)." 2
    areas="$areas $area"
    if [ "$1" = "$area" ]; then paths+=("tests/e2e/$area"); else paths+=("$1"); fi
    shift
  done
  if [ "$mode" = unit ] && [ $# -gt 0 ] && [ "${1#-}" = "$1" ]; then
    fail "--unit takes no area. Choose tests with doctest's options, such as --test-suite=jobs." 2
  fi
  options=("$@")
  configure_native "$build"
  if [ "$mode" = unit ]; then
    run_unit_tests "$build" "$@"
    return
  fi
  # shellcheck disable=SC2086
  install_needs_of $areas
  compile "$build" all test-programs
  [ -n "$areas" ] || run_unit_tests "$build"
  run_pytest tests ${paths[@]+"${paths[@]}"} "$@"
  if [ "$mode" = full ]; then
    [ -n "$areas" ] || run_slow_suites
    areas=${areas:-$(area_column 1)}
    for how in postgresql address thread; do repeat_areas $how; done
  fi
  [ -z "$failed_reports" ] || fail "tests failed. See$failed_reports. The failed tests' folders, with their \
daemons' logs, are in ${TMPDIR:-/tmp}/pytest-of-$(id -un)."
}
