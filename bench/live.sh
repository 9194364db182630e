#!/bin/bash
# What the live overlay costs: CPU beside intel-gpu-overlay's, memory, wake-ups, and a flood.
# Both watch the same stand-in client at the same time, each on an X server of its own.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh
. tests/support/x11.sh
. bench/support/bench.sh
. bench/support/processes.sh

: "${ROUNDS:=7}" "${ROUND_SECONDS:=5}" "${FLOODS:=3}"
# Until both cost what they will from then on: the flight recorder fills in 30 s, and the peer's
# graphs in 60.
: "${WARM_SECONDS:=62}"

# start_on_own_server COMMAND...: leaves its pid in $STARTED and the server's in $SERVER.
start_on_own_server() {
	start_x 1920x1080
	SERVER=$STARTED
	launch /dev/null "$WORK/err" "$@"
}

start_peer() {
	command -v intel-gpu-overlay >/dev/null || fail "the peer is in the package intel-gpu-tools"
	mount -t tmpfs tmpfs /sys/kernel/debug
	mkdir -p /sys/kernel/debug/{dri/0,tracing}
	mount --bind "$TRACEFS" /sys/kernel/debug/tracing
	start_on_own_server intel-gpu-overlay -f -c sampling.frequency=2
}

# sample FUNCTION DIVISOR NAME=PIDS...: writes each one's growth a second, a round a line, to NAME.
sample() {
	local round subject
	for ((round = 0; round <= ROUNDS; round++)); do
		((round == 0)) || sleep "$ROUND_SECONDS"
		for subject in "${@:3}"; do
			# shellcheck disable=SC2086
			echo "$EPOCHREALTIME $("$1" ${subject#*=})" >>"$WORK/${subject%=*}.raw"
		done
	done
	for subject in "${@:3}"; do
		awk -v by="$2" 'NR > 1 { print ($2 - value) / ($1 - time) / by } { time = $1; value = $2 }' \
			"$WORK/${subject%=*}.raw" >"$WORK/${subject%=*}"
	done
}

row() {
	printf '  %-44s %s\n' "$1" "$2"
}

megabytes() {
	awk -v kib="$1" 'BEGIN { printf "%.1f MB", kib * 1024 / 1e6 }'
}

# shellcheck disable=SC2086
measure_steady_load() {
	add_probes
	start_peer
	local peer=$STARTED peer_server=$SERVER
	start_on_own_server "$OVERLAY" --flight-seconds 0
	local bare=$STARTED
	start_on_own_server "$OVERLAY" --summary "$WORK/summary"
	RUNNING=$STARTED
	# Each request is three events.
	launch /dev/null "$WORK/err" "$CLIENT" --seconds 100000 --rate 1000 --wait-us 200
	sleep "$WARM_SECONDS"

	# The peer runs on without a word if it cannot trace.
	(($(resident_kib_of rings "$peer") > 0)) || fail "the peer has opened no events"
	panel_window >/dev/null || fail "our panel is not on the screen"

	local ours bare_kib
	ours=$(family_of "$RUNNING")
	# shellcheck disable=SC2046
	bare_kib=$(resident_kib_of rest $(family_of "$bare"))
	end_process "$bare"
	echo "Resident memory"
	row "overlay and capture" "$(megabytes "$bare_kib") (target: 25 MB)"
	row "  plus the flight recorder" "$(megabytes $(($(resident_kib_of rest $ours) - bare_kib)))"
	row "  plus the rings of $(nproc) CPUs" "$(megabytes "$(resident_kib_of rings $ours)")"
	row intel-gpu-overlay "$(megabytes "$(resident_kib_of rest "$peer")")"

	sample cpu_ns_of 1e6 "ours=$ours $SERVER" "overlay=$RUNNING" "capture=${ours#* }" \
		"server=$SERVER" "peers=$peer $peer_server" "peer=$peer" "peer_server=$peer_server"
	stop_overlay
	echo "CPU in ms a second, at $(jq '.events * 1e9 / .duration_ns | round' "$WORK/summary") events a second and 2 Hz"
	row "gpu-overlay in all" "$(median_and_spread <"$WORK/ours")"
	local part
	for part in overlay capture server; do row "  $part" "$(median_and_spread <"$WORK/$part")"; done
	row "intel-gpu-overlay in all" "$(median_and_spread <"$WORK/peers")"
	row "  overlay" "$(median_and_spread <"$WORK/peer")"
	row "  server" "$(median_and_spread <"$WORK/peer_server")"
	row "ours over the peer's" \
		"$(paste "$WORK"/{ours,peers} | awk '{ print $1 / $2 }' | median_and_spread) (target: 1, aim: 0.5)"
}

# The kernel tells of every new process on the machine, but too quietly to wake anyone.
measure_hidden() {
	add_probes
	start_on_own_server "$OVERLAY" --hidden
	sleep 3
	ROUNDS=3 ROUND_SECONDS=$((ROUND_SECONDS + ROUND_SECONDS % 2)) sample wakeups_of 1 \
		"ours=$(family_of "$STARTED")" "server=$SERVER"
	echo "Wake-ups a second, hidden and with no GPU work"
	row "overlay and capture" "$(median_and_spread <"$WORK/ours") (target: 2)"
	row "the X server, which any drawing would wake" "$(median_and_spread <"$WORK/server")"
}

measure_flood() {
	add_probes
	start_x 1920x1080
	local flood
	for ((flood = 0; flood < FLOODS; flood++)); do
		start_overlay --display x11 --interval 500
		"$CLIENT" --seconds 10 --wait-us 0 >"$WORK/truth"
		stop_overlay
		jq -r --slurpfile truth "$WORK/truth" '$truth[0] as $own |
			(.clients[] | select(.pid == $own.pid)) as $seen | [$own.events * 1e9 / $own.duration_ns,
			.lost_events, ($own.requests - $seen.requests | fabs) + ($own.waits - $seen.waits | fabs)] |
			@tsv' "$WORK/summary" >>"$WORK/floods"
	done
	echo "One client flat out for 10 s"
	row "events a second" "$(cut -f 1 "$WORK/floods" | median_and_spread)"
	row "events lost" "$(cut -f 2 "$WORK/floods" | median_and_spread) (target: 0)"
	row "requests and waits miscounted" "$(cut -f 3 "$WORK/floods" | median_and_spread) (target: 0)"
}

(($#)) || set -- measure_steady_load measure_hidden measure_flood
run_measurements "$@"
