#!/bin/bash
# The live overlay's figures against the clients' own, through the real kernel.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh

# client NAME OPTION...: adds the client's own figures to $WORK/truth.
client() {
	"$CLIENT" --name "$@" >>"$WORK/truth"
}

# A client reads its clock on both sides of each event, so the true total lies between two sums.
assert_exact() {
	assert_json "$WORK/summary" --slurpfile truth "$WORK/truth" '.lost_events == 0 and
		([$truth[] as $own | .clients[] | select(.pid == $own.pid) |
			.requests == $own.requests and .waits == $own.waits and .waits_discarded == 0 and
			.wait_total_ns >= $own.wait_inner_ns and .wait_total_ns <= $own.wait_outer_ns] ==
		($truth | map(true)))'
}

# assert_client NAME FILTER: there is one row of that name, and the filter is true of it.
assert_client() {
	assert_json "$WORK/summary" --arg name "$1" \
		"[.clients[] | select(.name == \$name) | $2] == [true]"
}

test_several_clients_at_once_are_exact() {
	add_probes
	start_overlay
	local clients=() waits=(--requests 100 --wait-us 5000)
	client migrant "${waits[@]}" --migrate &
	clients+=($!)
	client threads "${waits[@]}" --threads 3 &
	clients+=($!)
	client wrapping "${waits[@]}" --seqno 0xffffffd0 --queue --retire &
	clients+=($!)
	client compute "${waits[@]}" --class 4 &
	clients+=($!)
	client balanced "${waits[@]}" --instance 65534 --card 1 &
	clients+=($!)
	client busy --requests 20000 --rate 40000 --retire
	wait "${clients[@]}"
	stop_overlay
	assert_json "$WORK/truth" -s --argjson cpus "$(nproc)" \
		'length == 6 and ($cpus == 1 or any(.migrations == 100))'
	assert_exact
	assert_client threads '.waits == 400 and (.threads | map(.waits)) == [100, 100, 100, 100] and
		.blocked_ns >= 5e8 and .blocked_ns < .wait_total_ns'
	assert_client compute '.engines | map([.device, .name, .requests]) == [["card0", "compute", 100]]'
	assert_client balanced '.engines | map([.device, .name]) == [["card1", "render-balanced"]]'
}

test_a_missing_event_costs_only_its_own_figures() {
	add_probes request_add
	start_overlay --wait-method off
	client game --requests 10 --wait-us 100
	stop_overlay
	assert_client game '.requests == 10'
	remove_probes
	add_probes request_wait
	start_overlay
	client game --requests 10 --wait-us 100
	stop_overlay
	assert_client game '.requests == null and .waits == 10'
}

test_an_amd_only_machine_with_tracefs_only_under_debugfs() {
	add_probes . --amdgpu
	mount -t tmpfs none "$TRACEFS"
	at_end umount "$TRACEFS"
	mount -t debugfs none /sys/kernel/debug
	at_end umount --lazy /sys/kernel/debug
	start_overlay
	client game --amdgpu --requests 50 --wait-us 2000
	client encoder --amdgpu --requests 20 --seqno 51
	stop_overlay
	assert_exact
	assert_client game '.running_mean_ns >= 2e6 and .engines[0].name == "gfx_0.0.0"'
	assert_json "$WORK/summary" '.engines | map([.requests, .busy_ns >= 1e8]) == [[70, true]]'
}

shows_full_block() {
	jq -en '[inputs | .duration_ns as $all | .clients[] | .blocked_ns == $all] | any' \
		"$WORK/lines" >/dev/null 2>&1
}

test_a_hung_wait_reads_as_fully_blocked_until_its_process_dies() {
	add_probes
	start_overlay
	launch /dev/null "$WORK/err" "$CLIENT" --name hung --hang
	wait_until shows_full_block
	kill -KILL "$STARTED"
	await_exit "$STARTED" 137
	stop_overlay
	assert_client hung '.waits == 0 and .waits_discarded == 1 and .waits_open == 0 and .exited'
}

test_fork_exec_rename_and_exit() {
	add_probes
	ln -s "$CLIENT" "$WORK/after-exec"
	start_overlay
	client parent --children 3 --requests 5
	client before --requests 6 --rename after-rename
	client launcher --requests 7 -- "$WORK/after-exec" --requests 4 --seqno 100
	stop_overlay
	assert_json "$WORK/summary" '[.clients[] | select(.exited) | [.name, .requests]] | sort ==
		[["after-exec", 4], ["after-rename", 6], ["launcher", 7],
			["parent", 1], ["parent", 1], ["parent", 1], ["parent", 5]]'
}

test_a_reused_pid_is_a_new_client() {
	add_probes
	start_overlay
	client first --requests 3 --wait-us 100
	local pid
	pid=$(jq .pid "$WORK/truth")
	client second --requests 5 --pid "$pid"
	stop_overlay
	assert_client first ".pid == $pid and .requests == 3 and .waits == 3"
	assert_client second ".pid == $pid and .requests == 5 and .waits == 0"
}

test_100000_short_lived_clients_add_up() {
	add_probes
	start_overlay --interval 2000
	client spawner --children 100000 --requests 0
	stop_overlay
	assert_json "$WORK/truth" '.children == 100000'
	assert_json "$WORK/summary" '.lost_events == 0 and ([.clients[].requests] | add) == 100000 and
		(.clients | length) <= 4097 and (.notes | any(test("folded"))) and
		(.clients | all(.folded or (.name == "spawner" and .requests == 1)))'
}

test_clients_keep_the_name_of_a_parent_that_is_gone_when_they_are_read() {
	add_probes
	start_overlay
	kill -STOP "$RUNNING"
	client spawner --children 9000 --requests 0
	kill -CONT "$RUNNING"
	stop_overlay
	assert_json "$WORK/summary" '.lost_events == 0 and ([.clients[].requests] | add) == 9000'
	assert_json "$WORK/summary" '[.clients[] | select(.folded | not).name] | unique == ["spawner"]'
}

test_an_overlay_stopped_for_seconds_misses_nothing() {
	add_probes
	start_overlay
	kill -STOP "$RUNNING"
	client meanwhile --seconds 3 --rate 1000 --wait-us 200 --migrate
	kill -CONT "$RUNNING"
	client afterwards --requests 50 --wait-us 200
	stop_overlay
	assert_exact
	assert_client meanwhile '.exited'
	assert_json "$WORK/lines" -s 'all(.duration_ns as $all | .clients | all(.blocked_ns <= $all))'
}

# Ctrl+Z in a terminal stops both.
test_with_its_capture_stopped_too_every_event_is_seen_or_counted_as_lost() {
	add_probes 'request_(add|wait)'
	start_overlay --ring-kib 64
	local capture
	capture=$(pgrep -P "$RUNNING")
	at_end kill -CONT "$capture"
	kill -STOP "$RUNNING" "$capture"
	client meanwhile --requests 5000 --wait-us 50
	kill -CONT "$RUNNING" "$capture"
	await_intervals 3
	client afterwards --requests 20 --wait-us 200
	stop_overlay
	assert_json "$WORK/summary" '.lost_events > 0 and .events + .lost_events >= 15060 and
		.events < 15060 and (.notes | any(test("events lost")))'
	assert_client afterwards '.requests == 20 and .waits == 20'
	assert_client meanwhile '.blocked_ns == .wait_total_ns'
}

test_a_proton_game_is_one_row_and_comes_first() {
	add_probes
	ln -s "$CLIENT" "$WORK/wine64-preloader"
	start_overlay
	for _ in {1..30}; do client idle; done
	launch "$WORK/game" "$WORK/err" bash -c 'exec -a "$0" "$@"' 'Z:\games\Racer.exe' \
		"$WORK/wine64-preloader" --thread dxvk-submit --requests 20 --wait-us 500 --linger
	wait_until grep -q Racer.exe "$WORK/lines"
	wait_until test -s "$WORK/game"
	stop_overlay
	assert_json "$WORK/summary" '(.clients | length) == 31 and .clients[0].name == "Racer.exe"'
	assert_client Racer.exe '.requests == 20 and .only_helpers_wait and
		(.threads | map([.name, .helper])) == [["dxvk-submit", true]]'
}

test_hostile_names_stay_text() {
	add_probes
	start_overlay
	local name names=($'\e[2J\e]0;x\a' $'a\nb\rc' '"}],\ <b>&' '=1+1 %s%n' $'\xff\xc0\x80'
		$'\xe2\x80\xaegame' 'a) R 1 (b' 'fourteen-bytesé')
	for name in "${names[@]}"; do client "$name" --wait-us 100; done
	stop_overlay
	assert_exact
	iconv -f UTF-8 -t UTF-8 "$WORK/summary" "$WORK/lines" >/dev/null
	assert_whole_lines "$WORK/lines"
	assert_json "$WORK/summary" '[.clients[] | .name, .threads[].name] | length == 16 and
		all(explode | all(. >= 32 and . != 127 and . != 8238))'
	assert_client '"}],\ <b>&' true
	assert_client '=1+1 %s%n' true
	assert_client 'a) R 1 (b' true
	assert_client $'fourteen-bytes\xef\xbf\xbd' true
}

run_tests "$@"
