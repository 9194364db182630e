#!/bin/bash
# `run`: the game finds everything as if it had been started directly.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh

# Most of this holds with nothing to trace.
set_run() {
	RUN=("$OVERLAY" run --display none --tracefs "$WORK" "$@" --)
}

# assert_same_through_run WRAPPER COMMAND...: WRAPPER sets up what the command should inherit.
assert_same_through_run() {
	set_run
	"$1" "${@:2}" >"$WORK/direct"
	"$1" "${RUN[@]}" "${@:2}" >"$WORK/through" 2>"$WORK/err"
	[ -s "$WORK/direct" ]
	diff -a "$WORK/direct" "$WORK/through"
}

odd_environment() {
	env -C "$WORK" LD_PRELOAD= LC_ALL=xx_YY 'ODD=a b=c' "$@"
}

odd_signals() {
	env --ignore-signal=CHLD,HUP --block-signal=USR2 "$@"
}

odd_descriptors() {
	"$@" <&- 9</dev/null
}

# start_game SCRIPT: then it waits for $WORK/end, and exits with 7.
start_game() {
	launch "$WORK/out" "$WORK/err" env --default-signal "${RUN[@]}" bash -c "$1
		echo \$\$ >'$WORK/game'; until [ -e '$WORK/end' ]; do sleep 0.05; done; exit 7"
	SUPERVISOR=$STARTED
	at_end touch "$WORK/end"
	wait_until test -s "$WORK/game"
}

end_game() {
	touch "$WORK/end"
	await_exit "$SUPERVISOR" 7
}

test_the_environment_arguments_and_folder_are_untouched() {
	assert_same_through_run odd_environment env
	assert_same_through_run odd_environment pwd
	assert_same_through_run command printf '[%s]' --help '' 'a b' -- --display
}

test_signal_settings_process_group_and_niceness_are_untouched() {
	local settings='^(Sig(Blk|Ign)|Umask|NoNewPrivs|Cap)'
	assert_same_through_run odd_signals grep -E "$settings" /proc/self/status
	assert_same_through_run command grep -E "$settings" /proc/self/status
	assert_same_through_run command cut -d ' ' -f 5,6,19 /proc/self/stat
}

test_the_game_has_the_callers_descriptors_and_none_of_ours() {
	assert_same_through_run command ls /proc/self/fd
	assert_same_through_run odd_descriptors ls /proc/self/fd
}

test_the_standard_streams_are_the_games() {
	set_run
	head -c 300000 /dev/urandom >"$WORK/in"
	"${RUN[@]}" sh -c 'cat; echo from the game >&2' <"$WORK/in" >"$WORK/out" 2>"$WORK/err"
	cmp "$WORK/in" "$WORK/out"
	assert_contains "$WORK/err" "from the game"
}

test_the_exit_status_is_the_games() {
	set_run
	assert_status 0 "${RUN[@]}" true
	assert_status 42 "${RUN[@]}" sh -c 'exit 42'
	assert_status 137 "${RUN[@]}" sh -c 'kill -KILL $$'
	assert_status 127 "${RUN[@]}" "$WORK/missing"
	assert_status 126 "${RUN[@]}" "$WORK"
	set_run --summary /dev/full
	assert_status 0 "${RUN[@]}" true
}

test_signals_reach_the_game_once() {
	set_run
	start_game 'for name in HUP INT QUIT TERM USR1 USR2; do trap "echo $name" $name; done'
	local name count=0
	for name in HUP INT QUIT TERM USR1 USR2; do
		kill -"$name" "$SUPERVISOR"
		wait_until has_lines "$WORK/out" $((++count))
	done
	end_game
	assert_equal "$(xargs <"$WORK/out")" "HUP INT QUIT TERM USR1 USR2"
}

test_it_ends_with_the_command_whatever_that_leaves_running() {
	set_run
	start_game "while [ -d '$WORK' ]; do sleep 0.05; done &"
	end_game
}

test_the_game_outlives_a_crash_of_the_overlay() {
	set_run
	start_game ""
	kill -KILL "$(pgrep -P "$SUPERVISOR" | grep -vxF "$(cat "$WORK/game")")"
	wait_until has_said "the overlay died"
	kill -0 "$(cat "$WORK/game")"
	end_game
}

test_the_game_outlives_ctl_quit() {
	set_run --summary "$WORK/summary"
	start_game ""
	wait_until "$OVERLAY" ctl quit
	wait_until test -e "$WORK/summary"
	end_game
}

test_the_game_starts_when_the_overlay_cannot() {
	echo 'not a setting' >"$WORK/config"
	local fault
	for fault in "config=$WORK/config" "summary=$WORK/missing/summary" gpu=card99 display=x11; do
		set_run "--$fault"
		assert_status 7 "${RUN[@]}" sh -c 'exit 7'
	done
}

test_it_counts_the_game_from_first_event_to_last_and_heads_the_panel_with_it() {
	add_probes
	launch /dev/null "$WORK/err" "$CLIENT" --name bystander --seconds 60 --wait-us 5000
	"$OVERLAY" run --display none --summary "$WORK/summary" -- \
		sh -c "'$CLIENT' --name racer --requests 50 --wait-us 500 --rate 200; true" \
		>"$WORK/truth" 2>"$WORK/err"
	assert_json "$WORK/summary" --slurpfile truth "$WORK/truth" '.headline.name == "racer" and
		(.clients[] | select(.pid == $truth[0].pid) | .requests == 50 and .waits == 50)'
	assert_contains "$WORK/err" racer
}

test_under_sudo_the_game_runs_as_the_user() {
	share_with_nobody
	set_run
	SUDO_USER=nobody SUDO_UID=65534 SUDO_GID=65534 "${RUN[@]}" cat /proc/self/status >"$WORK/out"
	assert_contains "$WORK/out" $'Uid:\t65534\t65534\t65534\t65534'
	assert_contains "$WORK/out" $'CapPrm:\t0000000000000000'
}

run_tests "$@"
