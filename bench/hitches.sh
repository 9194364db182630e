#!/bin/bash
# How often a hitch's cause is right, and what tracing the scheduler costs beside `perf record`.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh
. tests/support/x11.sh
. tests/support/hitches.sh
. bench/support/bench.sh
. bench/support/processes.sh

# Time that a virtual machine's host takes away reads as running, for whoever had the CPU.
stolen_ms() {
	awk -v tick="$(getconf CLK_TCK)" '$1 == "cpu" { printf "%.0f\n", $9 * 1000 / tick }' /proc/stat
}

print_table() {
	local stolen
	stolen=$(stolen_ms)
	play_hitches "${HITCHES:-500}"
	echo "The host took $(($(stolen_ms) - stolen)) ms of CPU time meanwhile."
	score_hitches >"$WORK/scores"
	jq -rs '["cause", "made", "right", "wrong", "unexplained", "missed"] as $head | $head,
		((group_by(.cause)[] | [.[0].cause, .]), ["all", .] | . as [$cause, $all] |
			[$cause, ($all | length), ($head[2:][] as $outcome |
				$all | map(select(.outcome == $outcome)) | length)]) | @tsv' \
		"$WORK/scores" | expand -t 15,22,29,36,49
	jq -r 'select(.outcome != "right") |
		"  \(.cause), \((.end_ns - .start_ns) / 1e6 | round) ms: \(.hitch.summary // "missed")"' \
		"$WORK/scores"
}

causes_on_a_quiet_machine() {
	need_kernel
	start_x
	echo "Hitches of 20 to 200 ms, half of them through a chain of threads."
	print_table
}

causes_on_a_busy_machine() {
	need_kernel
	start_x
	for _ in $(seq "$(nproc)"); do start sha256sum /dev/zero; done
	start sh -c 'while :; do ls -R /usr/include; done' >/dev/null
	echo "The same, while other programs keep every CPU busy."
	print_table
}

# beside_trouble HEADING SCRIPT: the script runs again and again.
beside_trouble() {
	need_kernel
	start_x
	start setsid sh -c "while :; do $2; done" >/dev/null 2>&1
	at_end kill -- "-$STARTED"
	echo "$1"
	HITCHES=100 print_table
}

causes_in_a_flood_of_switches() {
	beside_trouble "In a flood of context switches." \
		"for _ in \$(seq $(nproc)); do perf bench sched pipe & done; wait"
}

causes_among_10000_threads() {
	beside_trouble "While 10,000 threads start, talk and end." \
		"perf bench sched messaging --thread --group 250 --nr_loops 2"
}

overlays_below() {
	local pid
	for pid in $(pgrep -P "$1" '^gpu-overlay'); do
		echo "$pid"
		overlays_below "$pid"
	done
}

stop_now_and_then() {
	local pids
	while sleep 3; do
		mapfile -t pids < <(overlays_below "$1")
		kill -STOP "${pids[@]}"
		echo "${#pids[@]}" >"$WORK/stopped"
		sleep 2
		kill -CONT "${pids[@]}"
	done
}

causes_while_the_overlay_is_stopped_and_resumed() {
	local us=$BASHPID
	need_kernel
	start_x
	start stop_now_and_then "$us"
	echo "While the overlay's processes are stopped for 2 s in every 5."
	HITCHES=100 print_table
	(($(<"$WORK/stopped") >= 2))
}

steady_games() {
	need_kernel
	start_x
	local period file
	file=$(hitch_game_file)
	at_end rm -f "$file"
	for period in 8 0; do
		rm -f "$WORK/summary"
		"$OVERLAY" run --display none --summary "$WORK/summary" -- \
			timeout 20 "$TOOLS/hitch_game" 0 $period "$file" 2>/dev/null || true
		jq -r --arg period $period '"A steady game, \(if $period == "0" then "uncapped" else "capped" end):" +
			" \(.clients[0].hitches) hitches in \(.clients[0].frames) frames", "  " + .hitches[].summary' \
			"$WORK/summary"
	done
}

# Each round trip of `perf bench sched pipe` on one CPU is two switches and two wake-ups.
switch_ns() {
	"$@" taskset -c 0 perf bench sched pipe -l 50000 2>/dev/null |
		awk '/usecs\/op/ { print $1 * 1000 / 2 }'
}

cost_of_a_switch() {
	need_kernel
	leave_desktop
	for _ in {1..41}; do
		switch_ns >>"$WORK/untraced"
		switch_ns "$OVERLAY" run --display none -- >>"$WORK/gpu-overlay"
		switch_ns perf record -q -a -B -N --synth=no -m 64M -o "$WORK/perf.data" \
			-e sched:sched_switch -e sched:sched_waking -- >>"$WORK/perf"
	done
	echo "Nanoseconds for a context switch and its wake-up."
	echo "  untraced       $(median_and_spread <"$WORK/untraced")"
	for tracer in gpu-overlay perf; do
		printf '  + %-12s %s\n' $tracer \
			"$(paste "$WORK/$tracer" "$WORK/untraced" | awk '{ print $1 - $2 }' | median_and_spread)"
	done
}

# cost_with EVERY MS: prints the overlay's CPU time in 10 s of such a game, and its hitches.
cost_with() {
	local game pids before
	start "$BUILD/bench/tools/busy_game" 144 50000 "$1" "$2"
	game=$STARTED
	rm -f "$WORK/summary"
	start_overlay --interval 500
	await_intervals 2
	read -ra pids < <(family_of "$RUNNING")
	before=$(cpu_ns_of "${pids[@]}")
	await_intervals 20
	echo "$(($(cpu_ns_of "${pids[@]}") - before))" \
		"$(tail -n 20 "$WORK/lines" | jq -s 'map(.hitches | length) | add')"
	stop_overlay
	end_process "$game"
}

cost_of_explaining() {
	need_kernel
	start_x
	cost_with 0 0 >"$WORK/steady"
	cost_with 20 70 >"$WORK/some"
	cost_with 2 20 >"$WORK/many"
	echo "CPU time of the overlay's processes, for a game that switches 50,000 times a second."
	paste "$WORK/steady" "$WORK/some" "$WORK/many" | awk '{
		printf "  steady                    %.2f%% of a core\n", $1 / 1e8
		printf "  each hitch of 70 ms       %.2f ms, over %d of them\n", ($3 - $1) / ($4 - $2) / 1e6, $4
		printf "  every other frame long    %.2f%% of a core, with %d hitches\n", $5 / 1e8, $6 }'
}

(($#)) || set -- causes_on_a_quiet_machine causes_on_a_busy_machine causes_in_a_flood_of_switches \
	causes_among_10000_threads causes_while_the_overlay_is_stopped_and_resumed steady_games \
	cost_of_a_switch cost_of_explaining
run_measurements "$@"
