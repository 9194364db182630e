#!/bin/bash
# All that a game like one under Proton pays, beside `perf record` of the same events: 144 fps,
# 3,000 GPU events and 50,000 context switches a second, and a hitch every 5 s.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh
. tests/support/x11.sh
. bench/support/bench.sh
. bench/support/processes.sh

: "${ROUNDS:=9}" "${ROUND_SECONDS:=5}" "${LONG_SECONDS:=600}"

# start_game SPEED: leaves the pids of the game, its GPU client and its X server in $PLAYERS.
start_game() {
	add_probes
	start_x 1920x1080
	PLAYERS=("$STARTED")
	start "$BUILD/bench/tools/busy_game" $((144 * $1)) 50000 720 70
	PLAYERS+=("$STARTED")
	launch /dev/null "$WORK/err" "$CLIENT" --seconds 1000000 --rate $((1000 * $1)) --wait-us $((200 / $1))
	PLAYERS+=("$STARTED")
}

start_perf() {
	start perf record -q -a -B -N --synth=no -o "$WORK/perf.data" -e 'i915:*' -e 'dma_fence:*' \
		-e sched:sched_switch -e sched:sched_waking
}

# Tracing is paid for in the threads that are traced, so the game's own time counts too.
# measure NAME [PID...]: appends the ms a second of the X server, the game, and these.
measure() {
	local before
	sleep 1.5
	before=$(times_of "${@:2}")
	sleep "$ROUND_SECONDS"
	echo "$before $(times_of "${@:2}")" |
		awk '{ ns = ($5 - $1) * 1e6; print ($6 - $2) / ns, ($7 - $3) / ns, ($8 - $4) / ns }' >>"$WORK/$1"
}

times_of() {
	echo "$EPOCHREALTIME $(cpu_ns_of "${PLAYERS[0]}") $(cpu_ns_of "${PLAYERS[@]:1}")" \
		"$(if (($#)); then cpu_ns_of "$@"; else echo 0; fi)"
}

over_rounds() {
	paste "$WORK"/{alone,ours,perf} |
		awk "{ alone = \$1 + \$2; ours = \$4 + \$5 + \$6; perf = \$7 + \$8 + \$9; print $1 }" |
		median_and_spread
}

# shellcheck disable=SC2016,SC2046
cost() {
	local round
	start_game 1
	for ((round = 0; round < ROUNDS; round++)); do
		measure alone
		start_overlay --display x11 --interval 500
		measure ours $(family_of "$RUNNING")
		stop_overlay
		assert_json "$WORK/summary" '.lost_events == 0 and any(.hitches[]; .cause != "unknown")'
		start_perf
		measure perf "$STARTED"
		end_process "$STARTED"
		rm "$WORK/perf.data"
	done
	echo "CPU in ms a second"
	echo "  the game alone      $(over_rounds alone), of which the X server $(over_rounds '$1')"
	echo "  + gpu-overlay       $(over_rounds 'ours - alone') (target: 20)"
	echo "    its processes     $(over_rounds '$6')"
	echo "    in the game       $(over_rounds '$5 - $2')"
	echo "    in the X server   $(over_rounds '$4 - $1')"
	echo "  + perf record       $(over_rounds 'perf - alone'), its process $(over_rounds '$9')"
	echo "  ours over perf's    $(over_rounds '(ours - alone) / (perf - alone)') (target: 0.25)"
}

peak_kib_of() {
	{ command time -f %M "$@" >/dev/null; } 2>&1
}

# At six times the frames, hitches and GPU events, ten minutes stand for an hour.
# shellcheck disable=SC2046
long_run() {
	local step
	start_game 6
	start_overlay --display x11 --interval 83 --flight-seconds 5
	start "$OVERLAY" record --interval 83 --duration $((LONG_SECONDS / 10)) -o "$WORK/short"
	start "$OVERLAY" record --interval 83 --duration "$LONG_SECONDS" -o "$WORK/long"
	echo "Seconds, KiB of memory with the flight recorder, KiB of rings, and descriptors"
	for ((step = 1; step <= 30; step++)); do
		sleep $((LONG_SECONDS / 30))
		((step == 1 || step % 5 == 0)) || continue
		echo "  $((step * LONG_SECONDS / 30)) $(resident_kib_of rest $(family_of "$RUNNING"))" \
			"$(resident_kib_of rings $(family_of "$RUNNING")) $(descriptors_of $(family_of "$RUNNING"))"
	done
	await_exit "$STARTED"
	stop_overlay
	kill "${PLAYERS[@]:1}"
	for _ in {1..5}; do
		echo "$(ms_of perf script -i "$WORK/short") $(ms_of "$OVERLAY" report "$WORK/short")" \
			"$(ms_of "$OVERLAY" report "$WORK/long")"
	done >"$WORK/times"
	echo "report of its first tenth: $(cut -d ' ' -f 3 "$WORK/times" | median_and_spread) ms"
	echo "  perf script over report  $(awk '{ print $1 / $3 }' "$WORK/times" | median_and_spread) (target: 20)"
	echo "  the whole over a tenth   $(awk '{ print $5 / $3 }' "$WORK/times" | median_and_spread) (target: 11)"
	echo "  peak KiB of each         $(peak_kib_of "$OVERLAY" report "$WORK/short")," \
		"$(peak_kib_of "$OVERLAY" report "$WORK/long")"
}

(($#)) || set -- cost long_run
run_measurements "$@"
