# shellcheck shell=bash
# Sourced first by each script in tests/vm: it boots a guest and starts the script again in there.

[ -n "${IS_GUEST:-}" ] || exec tests/vm/machine/boot "$0" "$@"
. tests/support/harness.sh

export TRACEFS=/sys/kernel/tracing SYNCOBJ_CLIENT=$BUILD/vm/syncobj_client
export PRESENT_CLIENT=$BUILD/vm/present_client

# While the guest waits for a file from the host its clock races ahead, by more the busier the host
# is. So nothing that is timed, or waited for, may be the first to read these.
cat "$OVERLAY" "$OVERLAY-capture" "$SYNCOBJ_CLIENT"_{32,64} >/dev/null
"$OVERLAY" --demo --display none --duration 0.1 --json >/dev/null

# Drivers register their tracepoints without any hardware. They stay for the tests that follow.
load_drivers() {
	local driver name
	for driver in "$@"; do
		while read -r name; do
			[ -e "/sys/module/$name/initstate" ] || insmod "$BUILD/vm/$VM_KERNEL/modules/$name.ko"
		done <"$BUILD/vm/$VM_KERNEL/modules/$driver.order"
	done
	[ ! -e /dev/dri ] || chmod 666 /dev/dri/*
}

# assert_waits_match SUMMARY TRUTH: the client's count exactly, and its total within 3%.
assert_waits_match() {
	# shellcheck disable=SC2016
	assert_json "$1" --argjson truth "$(grep -a '^{' "$2")" '.lost_events == 0 and
		(first(.clients[] | select(.pid == $truth.pid)) |
		.waits == $truth.waits and .polls == $truth.polls and
		.waits_discarded == 0 and .waits_open == 0 and
		(.wait_total_ns / $truth.wait_total_ns - 1 | fabs) < 0.03)'
}

# presents_of OPCODE COMMAND: leaves what was seen in seen, and the command's output in truth.
presents_of() {
	mkdir -p /tmp/.X11-unix
	cp "$BUILD/vm/print_presents" "$OVERLAY-capture" "$WORK"
	"$WORK/print_presents" "$1" "{ $2; } >$WORK/truth" >"$WORK/seen"
}

# assert_note SUMMARY TEXT
assert_note() {
	# shellcheck disable=SC2016
	assert_json "$1" --arg text "$2" 'any(.notes[]; contains($text))'
}

# As written, since the guest keeps what a test does to it.
run_tests_in_order() {
	local names=("$@")
	((${#names[@]})) || mapfile -t names < <(sed -n 's/^\(test_.*\)() {$/\1/p' "$0")
	run_tests "${names[@]}"
}
