#!/bin/bash
# `run`: the game finds everything as if it had been started directly.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh
. tests/support/x11.sh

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

# start_script SCRIPT: then it waits for $WORK/end, and exits with 7.
start_script() {
	launch "$WORK/out" "$WORK/err" setsid env --default-signal "${RUN[@]}" bash -c "$1
		echo \$\$ >'$WORK/game'; until [ -e '$WORK/end' ]; do sleep 0.05; done; exit 7"
	SUPERVISOR=$STARTED
	at_end touch "$WORK/end"
	wait_until test -s "$WORK/game"
}

end_script() {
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
	start_script 'for name in HUP INT QUIT TERM USR1 USR2; do trap "echo $name" $name; done'
	local name count=0
	for name in HUP INT QUIT TERM USR1 USR2; do
		kill -"$name" "$SUPERVISOR"
		wait_until has_lines "$WORK/out" $((++count))
	done
	end_script
	assert_equal "$(xargs <"$WORK/out")" "HUP INT QUIT TERM USR1 USR2"
}

# SIGUSR2 comes by the same way as a second SIGTERM would, but after it.
test_a_signal_to_the_process_group_reaches_the_game_once() {
	set_run
	start_script 'for name in TERM USR2; do trap "echo $name" $name; done'
	kill -TERM -- "-$SUPERVISOR"
	wait_until has_lines "$WORK/out" 1
	kill -USR2 "$SUPERVISOR"
	wait_until grep -q USR2 "$WORK/out"
	kill -TERM "$SUPERVISOR"
	wait_until has_lines "$WORK/out" 3
	end_script
	assert_equal "$(xargs <"$WORK/out")" "TERM USR2 TERM"
}

test_timeout_reaches_the_game_once() {
	set_run
	RUN=(timeout --preserve-status 60 "${RUN[@]}")
	start_script 'for name in TERM USR2; do trap "echo $name" $name; done'
	kill -ALRM "$SUPERVISOR"
	wait_until has_lines "$WORK/out" 1
	pkill -USR2 -P "$SUPERVISOR"
	wait_until grep -q USR2 "$WORK/out"
	end_script
	assert_equal "$(xargs <"$WORK/out")" "TERM USR2"
}

test_an_idle_leftover_is_neither_awaited_nor_ended() {
	set_run
	start_script "while [ -d '$WORK' ]; do sleep 0.2; done & echo \$! >'$WORK/leftover'"
	end_script
	assert_contains "$WORK/err" "neither draws nor uses the GPU"
	kill "$(<"$WORK/leftover")"
}

# It stands still for longer than an idle leftover is given.
test_the_game_of_a_launcher_that_exits_is_measured_to_its_end() {
	start_x
	set_run --summary "$WORK/summary"
	start_script "'$TOOLS/x11_game' --period 10 --frames 250 --slow-every 200 --slow 5500 &"
	wait_until has_lines "$WORK/out" 10
	end_script
	assert_equal "$(grep -c ^frame "$WORK/out")" 249
	assert_json "$WORK/summary" '.headline.name == "x11_game" and .clients[0].frames > 200'
}

# The game is over before the first refresh. Seven presents make six frames.
test_frames_count_from_the_first_whatever_the_display_and_interval() {
	start_x
	local flags
	for flags in "--hidden --display x11" "--interval 60000"; do
		# shellcheck disable=SC2086
		set_run --summary "$WORK/summary" $flags
		"${RUN[@]}" "$TOOLS/x11_game" --period 200 --frames 7 >/dev/null
		assert_json "$WORK/summary" '.headline.name == "x11_game" and .clients[0].frames >= 5'
	done
}

test_a_signal_ends_the_wait_for_what_a_launcher_started() {
	start_x
	set_run
	start_script "'$TOOLS/x11_game' --period 10 &"
	touch "$WORK/end"
	wait_until test ! -e "/proc/$(<"$WORK/game")"
	kill "$SUPERVISOR"
	await_exit "$SUPERVISOR" 7
}

# The stranger has the focus, and is even a child of the process that becomes `run`.
test_a_stranger_is_never_the_game() {
	start_x
	set_run --json --interval 100 --summary "$WORK/summary"
	RUN=(sh -c '"$0" --period 10 --focus >/dev/null & exec "$@"' "$TOOLS/x11_game" "${RUN[@]}")
	start_script ""
	wait_until grep -q x11_game "$WORK/out"
	end_script
	assert_json "$WORK/out" -s 'all(.headline == null)'
	assert_json "$WORK/summary" '.headline == null and .clients[0].name == "x11_game"'
	assert_lacks "$WORK/err" x11_game
}

test_a_stall_in_a_second_process_is_saved_and_summarised() {
	add_probes
	launch /dev/null "$WORK/err" "$OVERLAY" run --display none --interval 100 --capture-stalls 50 \
		--output-dir "$WORK/saved" -- bash -c "
		'$CLIENT' --name racer --seconds 60 --wait-us 5000 --threads 2 &
		sleep 0.5; '$CLIENT' --name loader --requests 100 --wait-us 1000 --last-wait-us 70000
		until [ -e '$WORK/end' ]; do sleep 0.05; done; kill \$!"
	at_end touch "$WORK/end"
	wait_until has_said Saved
	touch "$WORK/end"
	await_exit "$STARTED"
	grep -A 3 'and loader' "$WORK/err" | grep -q 'stalls: '
}

test_the_recording_lacks_the_name_of_a_program_that_follows_a_client() {
	add_probes
	ln -s /bin/true "$WORK/private"
	launch /dev/null "$WORK/err" "$OVERLAY" record -o "$WORK/recording"
	wait_until test -s "$WORK/recording"
	"$CLIENT" --name racer --requests 7 -- "$WORK/private" >/dev/null
	kill "$STARTED"
	await_exit "$STARTED"
	assert_lacks "$WORK/recording" private
	"$OVERLAY" report --json "$WORK/recording" >"$WORK/report"
	assert_json "$WORK/report" '[.clients[] | [.name, .requests, .exited]] == [["racer", 7, true]]'
}

test_the_overlay_works_under_a_library_path_that_shadows_all_its_libraries() {
	add_probes
	mkdir "$WORK/lib"
	local name
	for name in $(ldd "$OVERLAY" "$OVERLAY-capture" | awk '$2 == "=>" && $1 != "libc.so.6" { print $1 }'); do
		echo stale >"$WORK/lib/$name"
	done
	[ -e "$WORK/lib/libz.so.1" ]
	LD_LIBRARY_PATH=$WORK/lib "$OVERLAY" run --display none --screenshot "$WORK/panel.png" \
		--summary "$WORK/summary" -- sh -c "echo \$LD_LIBRARY_PATH
		env -u LD_LIBRARY_PATH '$CLIENT' --name racer --requests 7 >/dev/null" >"$WORK/out"
	assert_equal "$(<"$WORK/out")" "$WORK/lib"
	assert_json "$WORK/summary" '.clients[] | select(.name == "racer") | .requests == 7'
	assert_png "$WORK/panel.png"
}

test_the_game_outlives_a_crash_of_the_overlay() {
	set_run
	start_script ""
	kill -KILL "$(pgrep -P "$SUPERVISOR" -x gpu-overlay)"
	wait_until has_said "the overlay died"
	kill -0 "$(cat "$WORK/game")"
	end_script
}

test_the_game_outlives_ctl_quit() {
	set_run --summary "$WORK/summary"
	start_script ""
	wait_until "$OVERLAY" ctl quit
	wait_until test -e "$WORK/summary"
	end_script
}

test_the_game_starts_when_the_overlay_cannot() {
	echo 'not a setting' >"$WORK/config"
	local fault unread
	exec {unread}> >(true)
	wait $!
	for fault in "config=$WORK/config" "summary=$WORK/missing/summary" gpu=card99 display=x11; do
		set_run "--$fault"
		assert_status 7 "${RUN[@]}" sh -c 'exit 7'
		assert_status 7 "${RUN[@]}" sh -c 'exit 7' 2>&-
		assert_status 7 env --default-signal=PIPE "${RUN[@]}" sh -c 'exit 7' 2>&"$unread"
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
