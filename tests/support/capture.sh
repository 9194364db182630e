# shellcheck shell=bash
# For tests of the capture program, on this kernel and in the guest. Source it after harness.sh.

# capture_of PID: the capture process that this overlay started.
capture_of() {
	tr -d ' ' <"/proc/$1/task/$1/children"
}

# status_field PID NAME
status_field() {
	sed -nE "s/^$2:\s*(.*\S)?\s*$/\1/p" "/proc/$1/status"
}

# start_overlay COMMAND...: returns once it is tracing, with its pid in $STARTED. COMMAND is the
# overlay with any options. end_overlay then leaves the totals in $WORK/summary.json.
start_overlay() {
	rm -f "$WORK/lines" "$WORK/summary.json"
	start "$@" --display none --interval 100 --json --summary "$WORK/summary.json" >"$WORK/lines"
	STARTED_OVERLAY=$STARTED
	wait_until test -s "$WORK/lines"
}

end_overlay() {
	kill "$STARTED_OVERLAY"
	wait "$STARTED_OVERLAY"
}

# assert_says FILE TEXT: however the lines are broken and the columns are padded.
assert_says() {
	tr -s ' \n' ' ' <"$1" >"$1.joined"
	assert_contains "$1.joined" "$2"
}
