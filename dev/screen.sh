# shellcheck shell=bash
# A display without a monitor, for scripts that open the window.

# wait_for WHAT COMMAND...: tries the command for up to two minutes.
wait_for() {
  local what=$1
  shift
  for _ in {1..600}; do
    "$@" && return
    sleep 0.2
  done
  echo "gresdeck: gave up waiting for $what" >&2
  return 1
}

# start_screen FOLDER WIDTHxHEIGHT: sets DISPLAY. The pixels lie in FOLDER/Xvfb_screen0.
start_screen() {
  Xvfb -displayfd 3 -screen 0 "$2x24" -fbdir "$1" -nolisten tcp -noreset 3>"$1/display" 2>/dev/null &
  wait_for Xvfb test -s "$1/display"
  DISPLAY=:$(<"$1/display")
  export DISPLAY
}

stop_jobs() {
  local job
  for job in $(jobs -p); do kill "$job" 2>/dev/null || :; done
  wait
}
