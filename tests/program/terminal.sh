#!/bin/bash
# The terminal display, in a real terminal emulator with a job-controlling shell.
. tests/support/harness.sh
. tests/support/app.sh
. tests/support/x11.sh

terminal() {
	tmux -u -f /dev/null -S "$WORK/tmux" "$@"
}

type_line() {
	terminal send-keys "$*" Enter
}

shows() {
	terminal capture-pane -p >"$WORK/screen"
	grep -qE -- "$1" "$WORK/screen"
}

lacks() {
	! shows "$1"
}

# Whether it is on the other screen, and whether the cursor is visible.
is_in_mode() {
	[ "$(terminal display-message -p '#{alternate_on} #{cursor_flag}')" = "$1" ]
}

start_shell() {
	need_programs tmux
	leave_desktop
	# dash leaves the terminal's modes alone, so whatever is restored was restored by us.
	terminal new-session -d -x 100 -y 40 -c "$WORK" "env PS1=READY dash -i"
	at_end terminal kill-server
	# A hang-up brings a SIGCONT, which can leave LeakSanitizer spinning for ever: see end_process.
	at_end pkill -KILL --session "$(terminal display-message -p '#{pane_pid}')"
	wait_until shows READY
	type_line "stty -g >modes-before"
}

DEMO="\"$OVERLAY\" --demo --interval 100 --output-dir saved"

assert_terminal_is_as_before() {
	wait_until is_in_mode "0 1"
	rm -f "$WORK/modes-after"
	type_line "stty -g >modes-after"
	wait_until test -s "$WORK/modes-after"
	cmp "$WORK/modes-before" "$WORK/modes-after"
}

test_keys_work_and_the_last_picture_stays() {
	start_shell
	type_line "$DEMO; echo status \$?"
	wait_until shows "CLIENT"
	is_in_mode "1 0"
	shows "l layout · h hide · c clients · s save · r record · q quit"
	terminal send-keys c
	wait_until lacks CLIENT
	terminal send-keys h
	wait_until shows "panel is hidden"
	terminal send-keys H
	wait_until shows "blocked on GPU"
	terminal send-keys s
	wait_until has_shot
	wait_until shows "panel alone"
	assert_png "$SHOT"
	terminal send-keys q
	wait_until shows "status 0"
	shows "blocked on GPU"
	assert_terminal_is_as_before
}

test_a_replay_ends_on_the_figures_of_the_whole_recording() {
	printf 'game-7 [000] 100.%06d: i915_request_add: dev=0, engine=0:0, ctx=1, seqno=%d\n' \
		0 1 1000 2 2000 3 3000 4 >"$WORK/trace"
	echo "desktop-8 [000] 102.000000: i915_request_add: dev=0, engine=0:0, ctx=2, seqno=1" >>"$WORK/trace"
	start_shell
	type_line "\"$OVERLAY\" replay trace --speed 100; echo status \$?"
	wait_until shows "These figures cover all of it"
	shows "game +2( |$)"
	terminal send-keys q
	wait_until shows "status 0"
}

test_function_keys_are_not_taken_for_letters() {
	start_shell
	type_line "$DEMO"
	wait_until shows CLIENT
	# They end in Q and C.
	terminal send-keys F2 Right
	sleep 0.5
	shows CLIENT
	is_in_mode "1 0"
}

test_suspending_and_interrupting_give_the_terminal_back() {
	start_shell
	type_line "$DEMO"
	wait_until shows CLIENT
	terminal send-keys C-z
	assert_terminal_is_as_before
	type_line "bg; sleep 0.5; jobs"
	wait_until shows Running
	is_in_mode "0 1"
	type_line fg
	wait_until shows CLIENT
	terminal send-keys c
	wait_until lacks CLIENT
	terminal send-keys C-c
	assert_terminal_is_as_before
}

test_a_fatal_signal_gives_the_terminal_back() {
	start_shell
	type_line "ulimit -c 0; $DEMO"
	wait_until shows CLIENT
	terminal send-keys "C-\\"
	assert_terminal_is_as_before
	type_line "sh -c 'echo \$\$ >pid; exec $DEMO'"
	wait_until is_in_mode "1 0"
	kill -ABRT "$(<"$WORK/pid")"
	assert_terminal_is_as_before
}

# The frame rate stands at the right edge of a wide picture, and the first line would scroll away.
fits_in_50_by_10() {
	shows fps && [ "$(head -c 4 "$WORK/screen")" = DEMO ]
}

test_picture_fits_a_resized_terminal() {
	start_shell
	type_line "$DEMO"
	wait_until shows CLIENT
	terminal resize-window -x 50 -y 10
	wait_until fits_in_50_by_10
}

test_closed_terminal_leaves_a_summary() {
	start_shell
	type_line "$DEMO --summary summary"
	wait_until shows CLIENT
	terminal kill-server
	wait_until test -s "$WORK/summary"
	assert_json "$WORK/summary" '.clients[0].requests > 0'
}

test_pipe_gets_plain_pictures_until_it_closes() {
	leave_desktop
	timeout 30 "$OVERLAY" --demo --interval 50 2>"$WORK/err" | head -n 100 >"$WORK/text"
	(($(grep -c DEMO "$WORK/text") > 1))
	assert_lacks "$WORK/text" $'\033'
	assert_lacks "$WORK/text" "q quit"
	assert_contains "$WORK/err" "Broken pipe"
}

run_tests "$@"
