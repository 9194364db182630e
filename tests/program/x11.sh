#!/bin/bash
# The X11 window on a real X server, above a stand-in game.
. tests/support/harness.sh
. tests/support/app.sh
. tests/support/x11.sh

# The panel stays on a recording's last picture, so from then on nothing changes.
start_still_panel() {
	cat >"$WORK/trace.txt" <<-'END'
		game-10 [000] 1.000000: i915_request_add: dev=0, engine=0:0, ctx=3, seqno=1, tail=0
		game-10 [000] 1.001000: i915_request_add: dev=0, engine=0:0, ctx=3, seqno=2, tail=0
	END
	launch /dev/null "$WORK/err" "$OVERLAY" replay "$WORK/trace.txt" --duration 600 \
		--output-dir "$WORK/saved" "$@"
	RUNNING=$STARTED
	wait_until panel_is_painted
}

colour_in_panel() {
	grab_screen "$WORK/screen.png"
	"$TOOLS/pixels" at "$WORK/screen.png" $((PANEL_X + 4)) $((PANEL_Y + PANEL_HEIGHT / 2))
}

green_pixels() {
	grab_screen "$WORK/screen.png"
	"$TOOLS/pixels" count "$WORK/screen.png" 00ff00
}

has_no_green() {
	[ "$(green_pixels)" = 0 ]
}

# The window is blank for a moment after it is mapped.
panel_is_painted() {
	panel_is_seen && [ "$("$TOOLS/pixels" count "$WORK/screen.png" 000000)" -lt 1000 ]
}

game_keeps_clicks_keys_and_focus_and_hotkeys_work() {
	start_game --fullscreen --focus --grab
	wait_until grep -q grabbed "$GAME_LOG"
	wait_until panel_is_gone
	press $KEY_A
	wait_until grep -q "key $KEY_A" "$GAME_LOG"
	local focus_changes full_height x y
	focus_changes=$(grep -c focus "$GAME_LOG")
	start_still_panel

	full_height=$PANEL_HEIGHT
	press $KEY_SHIFT_R $KEY_F7
	wait_until panel_is "PANEL_HEIGHT < $full_height"
	press $KEY_SHIFT_R $KEY_F6
	wait_until panel_is_gone
	press $KEY_SHIFT_R $KEY_F6
	wait_until panel_is_painted
	press $KEY_SHIFT_R $KEY_F8
	wait_until has_shot

	assert_equal "$("$TOOLS/pixels" size "$SHOT")" "1280 720"
	assert_equal "$("$TOOLS/pixels" box "$SHOT" $GAME_COLOUR)" \
		"$PANEL_X $PANEL_Y $PANEL_WIDTH $PANEL_HEIGHT"
	assert_equal "$(grep -c "key $KEY_F6" "$GAME_LOG")" 2
	assert_equal "$(xdotool getwindowfocus -f)" "$GAME_WINDOW"
	assert_equal "$(grep -c focus "$GAME_LOG")" "$focus_changes"

	x=$((PANEL_X + PANEL_WIDTH / 2)) y=$((PANEL_Y + PANEL_HEIGHT / 2))
	xdotool mousemove $x $y click 1
	wait_until grep -q "button $x $y" "$GAME_LOG"
	assert_equal "$(xdotool getwindowfocus -f)" "$GAME_WINDOW"
	stop_overlay
}

test_game_is_undisturbed_on_a_bare_server() {
	start_x
	game_keeps_clicks_keys_and_focus_and_hotkeys_work
}

test_game_is_undisturbed_under_openbox() {
	start_x
	start_openbox
	game_keeps_clicks_keys_and_focus_and_hotkeys_work
}

test_game_is_undisturbed_under_picom() {
	start_x
	start_picom
	game_keeps_clicks_keys_and_focus_and_hotkeys_work
}

test_game_is_undisturbed_under_openbox_and_picom() {
	start_x
	start_openbox
	start_picom
	game_keeps_clicks_keys_and_focus_and_hotkeys_work
}

game_shows_through() {
	local colour
	colour=$(colour_in_panel)
	((16#${colour:0:2} > 120 && 16#${colour:0:2} < 160))
}

panel_has_depth() {
	xwininfo -id "$(panel_window)" | grep -q "Depth: $1"
}

test_compositor_blends_the_panel_and_without_one_it_is_dark_with_round_corners() {
	start_x
	start_game
	start_still_panel --opacity 0.5
	((16#$(colour_in_panel) < 16#200000))
	assert_equal "$("$TOOLS/pixels" at "$WORK/screen.png" "$PANEL_X" "$PANEL_Y")" $GAME_COLOUR
	panel_has_depth 24
	start_picom
	wait_until game_shows_through
	end_process "$STARTED"
	wait_until panel_has_depth 24
	wait_until panel_is_painted
}

test_stays_above_games_that_start_or_rise_later() {
	start_x
	start_openbox
	start_panel
	wait_until panel_window
	start_game --fullscreen
	wait_until panel_is "PANEL_WIDTH < 1000"
	start_game --unmanaged
	wait_until panel_is "PANEL_WIDTH < 1000"
	kill -USR2 "$GAME_PID"
	wait_until grep -q raised "$GAME_LOG"
	wait_until panel_is_painted
}

test_toggles_while_another_window_has_the_keyboard() {
	start_x
	start_game
	start_game --geometry 200x200+0+400 --focus
	start_still_panel
	press $KEY_SHIFT_R $KEY_F6
	wait_until panel_is_gone
	assert_status 1 panel_window
	assert_contains "$GAME_LOG" "key $KEY_F6"
}

test_only_the_configured_chord_fires() {
	start_x
	start_game
	start_still_panel --toggle-key ctrl+a --screenshot-key none
	local full_height=$PANEL_HEIGHT num_lock=77
	press $KEY_A
	press $KEY_SHIFT_R $KEY_F6
	press $KEY_SHIFT_R $KEY_F8
	press $KEY_SHIFT_L $KEY_F7
	press $KEY_F7 $KEY_SHIFT_R
	press $num_lock
	press $KEY_SHIFT_R $KEY_F7
	wait_until panel_is "PANEL_HEIGHT < $full_height"
	press $KEY_SHIFT_L $KEY_CTRL_L $KEY_A
	wait_until panel_is_gone
	assert_status 1 has_shot
}

test_chord_that_is_given_beats_another_actions_default() {
	start_x
	start_game
	start_still_panel --toggle-key Shift_R+F8
	press $KEY_SHIFT_R $KEY_F8
	wait_until panel_is_gone
	stop_overlay
	assert_status 1 has_shot
}

test_hotkeys_follow_a_change_of_layout() {
	need_programs setxkbmap
	start_x
	start_game
	start_still_panel --toggle-key Ctrl+q
	press $KEY_SHIFT_L
	setxkbmap fr
	press $KEY_CTRL_L $KEY_A
	wait_until panel_is_gone
}

start_two_monitors() {
	need_programs xrandr
	start_x 5760x2160
	xrandr --setmonitor small 1920/500x1080/280+0+0 screen >/dev/null
	xrandr --setmonitor large 3840/600x2160/340+1920+0 none >/dev/null
}

panel_geometry() {
	local window
	window=$(panel_window) && eval "$(xdotool getwindowgeometry --shell "$window")" && (($1))
}

test_bottom_right_of_a_4k_monitor_beside_a_1080p_one() {
	start_two_monitors
	start_game
	start_still_panel --monitor small --position bottom-right
	local width=$PANEL_WIDTH height=$PANEL_HEIGHT
	assert_equal "$((PANEL_X + width)) $((PANEL_Y + height))" "1908 1068"
	end_process "$RUNNING"
	wait_until panel_is_gone

	start_still_panel --monitor 1 --position bottom-right
	assert_equal "$((PANEL_X + PANEL_WIDTH)) $((PANEL_Y + PANEL_HEIGHT))" "5736 2136"
	assert_equal "$PANEL_WIDTH" $((2 * width))
	((PANEL_HEIGHT * 10 > height * 19 && PANEL_HEIGHT * 10 < height * 21))
	kill -USR1 "$RUNNING"
	wait_until has_shot
	assert_equal "$("$TOOLS/pixels" size "$SHOT")" "3840 2160"
	assert_png "$SHOT"
}

test_follows_the_focused_window_to_its_monitor() {
	start_two_monitors
	start_openbox
	start_game --geometry 800x600+100+100
	local first=$GAME_WINDOW
	start_panel
	wait_until panel_geometry "X + WIDTH == 1908"
	start_game --geometry 800x600+3000+100
	wait_until panel_geometry "X + WIDTH == 5736"
	xdotool windowactivate "$first"
	wait_until panel_geometry "X + WIDTH == 1908"
}

test_unknown_monitor_is_refused_with_the_choices() {
	start_two_monitors
	assert_status 1 "$OVERLAY" --demo --duration 1 --monitor DP-9 2>"$WORK/err"
	assert_contains "$WORK/err" "no monitor 'DP-9'"
	assert_contains "$WORK/err" "1 or large (3840x2160)"
}

test_scale_follows_xft_dpi_unless_given() {
	need_programs xrdb
	start_x 1920x1080
	start_panel
	wait_until panel_geometry 1
	# shellcheck disable=SC2153
	local width=$WIDTH
	printf 'Xcursor.size: 24\nXft.dpi: 144\n' | xrdb -nocpp
	wait_until panel_geometry "WIDTH == $width * 3 / 2"
	end_process "$RUNNING"
	start_panel --scale 2 --geometry +30+40
	wait_until panel_geometry "WIDTH == $width * 2 && X == 30 && Y == 40"
}

test_nothing_is_sent_while_nothing_changes() {
	start_x
	start_game
	start_still_panel
	"$TOOLS/pixels" scribble "$(panel_window)"
	local green
	green=$(green_pixels)
	((green > 10000))
	# Each of these makes it draw again.
	for _ in 1 2 3; do
		kill -WINCH "$RUNNING"
		sleep 0.1
	done
	assert_equal "$(green_pixels)" "$green"
	"$OVERLAY" ctl breakdown
	wait_until has_no_green
}

is_partly_repainted() {
	local before after
	"$TOOLS/pixels" scribble "$(panel_window)"
	before=$(green_pixels)
	sleep 0.3
	after=$(green_pixels)
	((after < before && after > before / 5))
}

test_only_changed_parts_are_sent() {
	start_x
	start_panel
	wait_until panel_window
	wait_until is_partly_repainted
}

test_hidden_panel_has_no_window_and_is_in_the_screenshot() {
	start_x
	start_game
	start_panel --hidden
	wait_until "$OVERLAY" ctl screenshot
	wait_until has_shot
	assert_status 1 panel_window
	panel_is_gone
	local left width
	read -r left _ width _ < <("$TOOLS/pixels" box "$SHOT" $GAME_COLOUR)
	assert_equal $((left + width)) 1268
	assert_png "$SHOT"
}

private_kib() {
	awk '$1 == "RssAnon:" { print $2 }' "/proc/$RUNNING/status"
}

test_screenshots_leave_no_picture_in_memory() {
	if grep -q __asan_init "$OVERLAY"; then skip "optional: sanitizers keep what is freed"; fi
	start_x 2560x1440
	start_panel --flight-seconds 0
	save_bundle
	local before
	before=$(private_kib)
	save_bundle
	save_bundle
	(($(private_kib) - before < 2560 * 1440 * 4 / 1024 / 2)) || fail "$before KiB, then $(private_kib)"
}

picture_on_server() {
	start_x 1280x720 "${@:2}"
	start_game
	start_still_panel --scale 2
	wait_until is_steady "$1"
}

is_steady() {
	grab_screen "$1"
	sleep 0.2
	panel_is_painted && cmp -s "$1" "$WORK/screen.png"
}

test_same_pixels_without_shared_memory_or_alpha() {
	picture_on_server "$WORK/shared.png"
	grep -q gpu-overlay-panel "/proc/$RUNNING/maps"
	end_process "$RUNNING"
	picture_on_server "$WORK/copied.png" -extension MIT-SHM -extension Composite
	assert_lacks "/proc/$RUNNING/maps" gpu-overlay-panel
	cmp "$WORK/shared.png" "$WORK/copied.png"
}

test_frozen_server_stops_neither_measuring_nor_the_panel_afterwards() {
	start_x 1280x720 -extension MIT-SHM
	start_game
	start_panel --interval 50
	wait_until panel_is_painted
	kill -STOP "$X_PID"
	"$OVERLAY" ctl breakdown
	await_intervals 30
	kill -CONT "$X_PID"
	wait_until panel_is "PANEL_HEIGHT < $PANEL_HEIGHT"
	wait_until panel_is_painted
}

test_killed_server_still_gives_summary_picture_and_last_seconds() {
	start_x
	start_panel --screenshot "$WORK/last.png"
	wait_until panel_window
	kill -KILL "$X_PID"
	at_end rm -f "/tmp/.X11-unix/X${DISPLAY#:}"
	await_exit "$RUNNING"
	assert_contains "$WORK/err" "the X server went away"
	assert_json "$WORK/summary" '.clients[0].requests > 0'
	assert_png "$WORK/last.png"
	assert_crash_is_saved
}

test_killed_server_is_saved_without_a_panel_too() {
	start_x
	start_overlay --demo
	kill -KILL "$X_PID"
	at_end rm -f "/tmp/.X11-unix/X${DISPLAY#:}"
	wait_until has_said Saved
	await_intervals 2
	stop_overlay
	assert_crash_is_saved
}

test_an_automatic_save_shows_no_window_when_no_game_is_named() {
	start_x
	start_game
	start_panel --hidden --speed 10 --capture-stalls 10
	wait_until has_shot
	assert_png "$SHOT"
	assert_equal "$("$TOOLS/pixels" count "$SHOT" $GAME_COLOUR)" 0
}

# pose_as_gamescope ID
pose_as_gamescope() {
	need_programs xprop
	xprop -root -f GAMESCOPE_XWAYLAND_SERVER_ID 32c -set GAMESCOPE_XWAYLAND_SERVER_ID "$1"
}

test_uses_gamescopes_first_server_and_the_keys_of_the_games() {
	local number=$((1000 + BASHPID % 20000 * 2))
	start_x 1280x720 :$number
	pose_as_gamescope 0
	start_x 1280x720 :$((number + 1))
	pose_as_gamescope 1
	start_panel
	DISPLAY=:$number wait_until panel_window
	assert_status 1 panel_window
	press $KEY_SHIFT_R $KEY_F8
	wait_until has_shot
	assert_png "$SHOT"
}

test_registers_with_gamescope_and_draws_from_the_corner() {
	start_x
	pose_as_gamescope 0
	start_panel
	wait_until panel_geometry "X == 0 && Y == 0 && WIDTH == 1268"
	xprop -id "$(panel_window)" >"$WORK/properties"
	assert_contains "$WORK/properties" "GAMESCOPE_EXTERNAL_OVERLAY(CARDINAL) = 1"
	assert_contains "$WORK/properties" "GAMESCOPE_NO_FOCUS(CARDINAL) = 1"
	"$OVERLAY" ctl screenshot
	wait_until has_said "panel alone"
}

# tell_output_size WIDTH HEIGHT: the message of gamescope's src/mangoapp.cpp, in the overlay's IPC
# namespace.
tell_output_size() {
	nsenter --ipc --target "$RUNNING" perl -e 'msgsnd(msgget(-1, 01666),
		pack("l! L L Q C C Q Q L L S C a40", 1, 1, 77, 16e6, 1, 2, 0, 0, @ARGV, 60, 0, "DXVK"), 0) or die $!' "$@"
}

test_under_gamescope_the_corner_is_that_of_the_upscaled_output() {
	unshare --ipc true || skip "a message queue of its own needs root"
	start_x
	pose_as_gamescope 0
	launch /dev/null "$WORK/err" unshare --ipc "$OVERLAY" --demo --interval 100
	RUNNING=$STARTED
	wait_until panel_geometry "WIDTH == 1268"
	tell_output_size 1920 1080
	wait_until panel_geometry "X == 0 && WIDTH == 1908"
	tell_output_size 3840 2160
	tell_output_size 0 99999
	wait_until panel_geometry "X == 0 && WIDTH == 3816"
}

test_without_a_server_x11_is_an_error_and_the_default_is_text() {
	leave_desktop
	assert_status 1 "$OVERLAY" --demo --duration 0.2 --display x11 2>"$WORK/err"
	assert_contains "$WORK/err" "DISPLAY is not set"
	DISPLAY=nonsense "$OVERLAY" --demo --duration 0.2 >"$WORK/text" 2>"$WORK/err"
	assert_contains "$WORK/err" "using the terminal: cannot connect to the X server at nonsense"
	assert_contains "$WORK/text" DEMO
}

run_tests "$@"
