#!/bin/bash
# Memory and descriptors over a long run (SOAK_SECONDS, 1200) of a steady client and a stream of
# short-lived ones, with the panel toggled and a screenshot saved at every step.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh
. tests/support/x11.sh
. bench/support/bench.sh
. bench/support/processes.sh

: "${SOAK_SECONDS:=1200}"
readonly STEPS=20

print_step() {
	local overlay=$2 capture=$3
	printf '%8d %12d %12d %12d\n' "$1" "$(resident_kib_of rest "$overlay")" \
		"$(resident_kib_of rest "$capture")" "$(descriptors_of "$overlay" "$capture")"
}

soak() {
	add_probes
	start_x 1920x1080
	start_overlay --display x11 --interval 500
	local ours started=$SECONDS step
	read -ra ours < <(family_of "$RUNNING")
	launch "$WORK/steady" "$WORK/err" "$CLIENT" --seconds 1000000 --rate 1000 --wait-us 200 --retire
	local steady=$STARTED

	printf '%8s %12s %12s %12s\n' seconds "overlay KiB" "capture KiB" descriptors
	for ((step = 1; step <= STEPS; step++)); do
		while (((SECONDS - started) * STEPS < step * SOAK_SECONDS)); do
			"$CLIENT" --children 100 --wait-us 100 --threads 2 >>"$WORK/truth"
			sleep 0.5
		done
		print_step $((SECONDS - started)) "${ours[@]}" | tee -a "$WORK/steps"
		"$OVERLAY" ctl toggle
		save_bundle
		rm "$BUNDLE".*
		"$OVERLAY" ctl toggle
	done
	kill "$steady"
	await_exit "$steady"
	stop_overlay

	awk -v middle=$((STEPS / 2)) 'NR == middle { kib = $2 + $3; descriptors = $4 }
		END { printf "Over the second half: %+d KiB, %+d descriptors\n", $2 + $3 - kib, $4 - descriptors }' \
		"$WORK/steps"
	cat "$WORK/steady" >>"$WORK/truth"
	jq -r --slurpfile truth "$WORK/truth" '"Requests: \([.clients[].requests] | add) counted, " +
		"\($truth | map(.requests + .children) | add) made; \(.lost_events) events lost"' "$WORK/summary"
}

run_measurements soak
