#!/bin/bash
# How fast `report` reads, beside `perf script` and `wc -l`, and how it scales. The files are in
# the page cache. `report` has two threads, so each elapsed time has its CPU time beside it.
. tests/support/harness.sh
. tests/support/recordings.sh
. bench/support/bench.sh

RUNS=${RUNS:-5}
# Each request makes four events.
SCENE=(--requests 500000 --clients 8 --open-waits 8 --cpus 4)

# over_runs AWK_EXPRESSION
over_runs() {
	awk "{ elapsed_a = \$1; cpu_a = \$2; elapsed_b = \$3; cpu_b = \$4; print $1 }" "$WORK/times" |
		median_and_spread
}

# compare TITLE COMMAND PEER_TITLE PEER_COMMAND: by turns, so that both meet the same machine.
compare() {
	local run
	for ((run = 0; run < RUNS; run++)); do
		echo "$(ms_of eval "$2") $(ms_of eval "$4")"
	done >"$WORK/times"
	echo "  $1: $(over_runs elapsed_a) ms; CPU $(over_runs cpu_a) ms"
	echo "  $3: $(over_runs elapsed_b) ms; CPU $(over_runs cpu_b) ms"
	echo "  ratio: $(over_runs 'elapsed_a / elapsed_b'); CPU $(over_runs 'cpu_a / cpu_b')"
}

# checked_recording [OPTION...] NAME: a fast report counts only if it is right.
checked_recording() {
	make_recording "${@:1:$#-1}" perf "${*: -1}"
	report "$WORK/${*: -1}"
	assert_true_totals
}

peak_kib_of() {
	{ command time -f %M "$OVERLAY" report --json "$1" >/dev/null; } 2>&1
}

against_peers() {
	checked_recording "${SCENE[@]}" perf.data
	echo "2,000,000 events as perf.data (target: a ratio of at least 20)"
	compare "perf script" "perf script -i $WORK/perf.data" report "report $WORK/perf.data"

	perf script -i "$WORK/perf.data" >"$WORK/text"
	report "$WORK/text"
	assert_true_totals
	echo "The same as text, $(($(stat -c %s "$WORK/text") >> 20)) MiB (target: at most 15)"
	compare report "report $WORK/text" "wc -l" "wc -l $WORK/text"
}

# ten_times OPTION SMALL TITLE [OPTION...]
ten_times() {
	checked_recording "${SCENE[@]}" "${@:4}" "$1" "$2" small
	checked_recording "${SCENE[@]}" "${@:4}" "$1" $(($2 * 10)) large
	echo "Ten times the $3 (target: at most 11)"
	compare "$1 $(($2 * 10))" "report $WORK/large" "$1 $2" "report $WORK/small"
	echo "  peak memory: $(peak_kib_of "$WORK/large") KiB against $(peak_kib_of "$WORK/small") KiB"
}

scaling() {
	ten_times --requests 200000 events
	ten_times --clients 400 clients
	ten_times --open-waits 6000 "open waits"
}

run_measurements against_peers scaling
