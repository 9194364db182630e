#!/bin/bash
# The verdict on live programs, from a real X server's modes and the real scheduler.
. tests/support/harness.sh
. tests/support/app.sh
. tests/support/kernel.sh
. tests/support/x11.sh

# set_mode HZ
set_mode() {
	xrandr --newmode "at-$1" "$1" 640 700 800 1000 480 500 600 1000
	xrandr --addmode screen "at-$1"
	xrandr --output screen --mode "at-$1"
}

some_line() {
	head -n -1 "$WORK/lines" | jq -se "any($1)" >/dev/null
}

test_the_refresh_rate_is_the_mode_of_the_games_output() {
	need_programs xrandr
	start_x 640x480
	set_mode 144
	start_game --period 40 --focus
	start_overlay --interval 500 --pid "$GAME_PID"
	wait_until some_line '.outputs == [{name: "screen", width: 640, height: 480,
		refresh_hz: 144, focused: true}] and any(.clients[]; .frames > 0)'
	set_mode 25
	wait_until some_line '.headline.verdict == "at_refresh_rate"'
	stop_overlay
	assert_status 1 some_line '.headline.verdict == "at_refresh_rate" and .outputs[0].refresh_hz != 25'
}

test_a_game_that_sleeps_between_frames_is_held_by_a_limiter() {
	need_kernel
	start_x 640x480
	start_game --period 20 --focus
	start_overlay --interval 500 --pid "$GAME_PID"
	wait_until some_line '.headline | .verdict == "not_gpu_bound" and .limit == "frame_limiter"'
	stop_overlay
}

# Beside other tests it may well get less than half of a CPU. Each frame also waits for the X
# server, so the slowest renderer and a server that never queues for a CPU keep that share small.
test_software_rendering_is_limited_by_the_cpu() {
	need_kernel
	need_programs glxgears
	start_x 300x300
	renice -n -20 "$X_PID" || true
	start env GALLIUM_DRIVER=softpipe LIBGL_ALWAYS_SOFTWARE=1 glxgears >/dev/null
	start_overlay --interval 500 --pid "$STARTED"
	wait_until some_line '.headline | .limit == "preempted" or [.limit, .thread] == ["cpu", "glxgears"]'
	stop_overlay
}

run_tests "$@"
