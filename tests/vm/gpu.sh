#!/bin/bash
# Game-shaped clients on the test GPU of tests/vm/gpu, whose scheduler and fences are the kernel's.
# shellcheck disable=SC2016
# QEMU runs its CPUs by turns, so with two a job can start milliseconds after the event that says so.
export VM_CPUS=1
. tests/support/vm.sh
. tests/support/app.sh

# beside NAME SETTING...: a rival that runs for as long as the next game.
beside() {
	cp "$BUILD/vm/gpu/rival" "$WORK/$1"
	RIVALS+=("$*")
}

# play SHAPE SETTING...: leaves summary, lines, and in truth what each client says of itself.
play() {
	local compositor game rival rivals=()
	load_drivers gpu_sched
	[ -e /sys/module/test_gpu ] || insmod "$BUILD/vm/gpu/test_gpu.ko"
	cp "$BUILD/vm/gpu/compositor" "$WORK/sway"
	cp "$BUILD/vm/gpu/game" "$WORK/racer"
	export WAYLAND_DISPLAY=$WORK/wayland
	rm -f "$WORK"/{wayland,go,summary,truth}
	mkfifo "$WORK/go"

	start "$WORK/sway" >>"$WORK/truth"
	compositor=$STARTED
	wait_until test -S "$WAYLAND_DISPLAY"
	start sh -c 'read -r _ <"$0"; exec "$@"' "$WORK/go" "$WORK/racer" "$@" >>"$WORK/truth"
	game=$STARTED
	start_overlay --interval 500 --pid "$game"
	for rival in "${RIVALS[@]}"; do
		# shellcheck disable=SC2086
		start "$WORK/"$rival >>"$WORK/truth"
		rivals+=("$STARTED")
	done
	echo >"$WORK/go"
	await_exit "$game"
	await_exit "$compositor"
	kill "${rivals[@]}" 2>/dev/null || true
	for rival in "${rivals[@]}"; do wait "$rival"; done
	await_intervals 2
	stop_overlay
	RIVALS=()
	assert_figures_match
}

# Of every client. A job may be 10 us longer, and be queued 50 us longer, for the way between an
# event and the ring. A wait for a free buffer is one for the GPU if the game's jobs are behind.
# A client times a wait from outside the call, which adds 10 us, and counts a poll's 10 us too.
# The compositor waits just once, so one interrupt there can be most of its total.
assert_figures_match() {
	jq --slurpfile truth "$WORK/truth" -c 'def near($true; $slack): . - $true | fabs <= 0.02 * $true + $slack;
		(select(.lost_events > 0 or .late_events > 0) | {lost_events, late_events}),
		($truth[] as $own | (first(.clients[] | select(.pid == $own.pid)) // {}) |
		select(.name == $own.name and .requests == $own.requests and
			(.waits + .polls - $own.waits | . >= 0 and . <= $own.display_waits) and
			.waits_discarded == 0 and .waits_open == 0 and
			(.frames // 0) == ($own.frames // 0) and
			(.running_mean_ns | near($own.running_ns / $own.requests; 1e4)) and
			(.queued_mean_ns | near($own.queued_ns / $own.requests; 5e4)) and
			((1e4 * ($own.waits + .polls)) as $slack | $own.display_waits > 0 or
				if $own.waits == 1 then .wait_total_ns <= $own.wait_total_ns
				else .wait_total_ns | near($own.wait_total_ns; $slack) end) | not) |
		{name, requests, waits, polls, waits_discarded, waits_open, wait_total_ns, frames,
			running_mean_ns, queued_mean_ns, truth: ($own | del(.long_frames))})' \
		"$WORK/summary" >"$WORK/wrong"
	assert_equal "$(<"$WORK/wrong")" ""
}

# assert_verdict VERDICT [LIMIT or NAME]: the game's last, and the only one that it was given.
assert_verdict() {
	assert_equal "$(jq -rs --slurpfile truth "$WORK/truth" 'first($truth[] | select(.frames)) as $game |
		map(select(.start_ns + .duration_ns <= $game.end_ns) | .headline |
			[.verdict, .limit, .held_up_by.name | values] | join(" ")) |
		[.[-1]] + map(select(. != "")) | unique | join(", ")' "$WORK/lines")" "$*"
}

judge_blame() {
	jq -cs --slurpfile truth "$WORK/truth" -f tests/vm/gpu/blame.jq "$WORK/lines" >>"$WORK/blame"
}

# assert_blame FEWEST: over all that were judged, with at least that many hitches caused by others.
assert_blame() {
	jq -s '{hitches: map(.hitches) | add, caused_by_others: map(.caused_by_others) | add,
		invented: map(.invented) | add, missed: map(.missed[]), not_named: map(.not_named[]),
		innocent_blamed: map(.innocent_blamed[])}' "$WORK/blame" >"$WORK/score"
	assert_json "$WORK/score" --argjson fewest "$1" '.caused_by_others >= $fewest and
		.invented == 0 and .innocent_blamed == [] and
		(.missed | length) <= .hitches / 100 and (.not_named | length) <= .caused_by_others / 100'
}

# stutter SHAPE SECONDS: two rivals take the game's ring now and then, a third keeps the other ring
# busy, and the game has trouble of its own.
stutter() {
	beside obs gpu_us=20000-60000 encode_us=3000 rest_us=200000-700000 seed=1
	beside blender gpu_us=20000-120000 rest_us=300000-1200000 seed=2
	beside ffmpeg encode_us=10000-80000 rest_us=5000 seed=3
	play "$1" seconds="$2" cpu_us=2000 gpu_us=6000-7000 trouble_every=60 trouble_us=25000-70000 seed=4
	judge_blame
}

test_a_gpu_bound_game_that_waits_through_a_helper_thread() {
	play dxvk seconds=4 cpu_us=2000 gpu_us=10000
	assert_verdict gpu_bound
}

test_a_gpu_bound_game_that_waits_in_poll() {
	play poll seconds=4 cpu_us=2000 gpu_us=10000
	assert_verdict gpu_bound
}

test_a_vsynced_game() {
	play vsync seconds=4 cpu_us=2000 gpu_us=5000
	# This compositor names no mode, so the refresh rate is not known.
	assert_verdict not_gpu_bound display
	assert_json "$WORK/summary" 'first(.clients[] | select(.frames)) |
		.blocked_ns < .display_wait_ns / 100 and .stalls == 0'
}

test_a_game_behind_an_encoder() {
	beside obs gpu_us=8000 encode_us=3000 rest_us=2000
	play dxvk seconds=4 cpu_us=2000 gpu_us=6000
	assert_verdict held_up obs
}

test_hitches_name_the_client_that_held_the_ring_and_no_other() {
	local shape
	for shape in direct dxvk poll vsync callback; do stutter $shape 3; done
	assert_blame 20
}

# The hang takes about 6 s, and a verdict then needs 2 to settle.
test_a_hang_is_told_while_it_lasts_and_the_game_recovers() {
	play dxvk seconds=12 cpu_us=2000 gpu_us=10000 hang_at=100
	assert_json "$WORK/lines" -s 'any(.[].hitches[]; .open and .cause == "gpu") and
		any(.[].ongoing_waits[]; .thread == "dxvk-queue")'
	assert_json "$WORK/summary" '.hitches[0] | .duration_ns > 1e9 and .cause == "gpu" and
		(.open | not) and .parts[0].detail == ""'
	assert_verdict gpu_bound
}

long_pass() {
	local shape
	for shape in direct dxvk poll vsync callback; do stutter $shape 20; done
	assert_blame 200
	jq -c 'map_values(if type == "array" then length else . end)' "$WORK/score" >&3
}

exec 3>&1
run_tests_in_order "$@"
