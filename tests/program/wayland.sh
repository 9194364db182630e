#!/bin/bash
# The layer-shell display in headless sway, above a fullscreen game that runs through Xwayland.
. tests/support/harness.sh
. tests/support/app.sh
. tests/support/x11.sh

grab_screen() {
	if [ -n "${SWAYSOCK:-}" ]; then
		grim -l 0 -o "${SEEN_OUTPUT:-HEADLESS-1}" "$1"
	else
		"$TOOLS/pixels" grab "$1"
	fi
}

has_layer_shell() {
	grep -qa zwlr_layer_shell_v1 "$OVERLAY"
}

# start_sway [CONFIG_LINE...]: as another user for root, whom sway refuses.
start_sway() {
	need_programs sway grim Xwayland xhost
	leave_desktop
	local home=$WORK/sway as_user=()
	mkdir -m 700 "$home"
	printf '%s\n' "xwayland force" "default_border none" "swaybg_command -" \
		"output * resolution 1280x720" "$@" \
		"exec xhost +si:localuser:$(id -un) && env >$home/new && mv $home/new $home/env" \
		>"$home/config"
	if [ "$EUID" = 0 ]; then
		as_user=("${AS_NOBODY[@]}")
		chown 65534 "$home"
		[ -d /tmp/.X11-unix ] || mkdir -m 1777 /tmp/.X11-unix
	fi
	launch /dev/null "$WORK/sway.log" "${as_user[@]}" env HOME="$home" XDG_RUNTIME_DIR="$home" \
		WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1 \
		sway --unsupported-gpu --config "$home/config"
	SWAY_PID=$STARTED
	wait_until test -e "$home/env"
	eval "$(grep -E '^(DISPLAY|WAYLAND_DISPLAY|SWAYSOCK)=' "$home/env")"
	export DISPLAY SWAYSOCK WAYLAND_DISPLAY=$home/$WAYLAND_DISPLAY
}

start_sway_with_game() {
	has_layer_shell || skip "optional: built with WAYLAND=0"
	start_sway "$@"
	start_game --fullscreen
	wait_until panel_is_gone
}

test_panel_is_above_a_fullscreen_game_and_obeys_ctl() {
	start_sway_with_game
	local focus_changes
	focus_changes=$(grep -c focus "$GAME_LOG")
	start_panel --opacity 0.5
	wait_until panel_is "PANEL_X + PANEL_WIDTH == 1268 && PANEL_Y == 12"
	assert_status 1 panel_window
	local full_height=$PANEL_HEIGHT blended
	blended=$("$TOOLS/pixels" at "$WORK/screen.png" $((PANEL_X + 4)) 60)
	((16#${blended:0:2} > 120 && 16#${blended:0:2} < 160))

	"$OVERLAY" ctl toggle
	wait_until panel_is_gone
	"$OVERLAY" ctl toggle
	wait_until panel_is_seen
	"$OVERLAY" ctl breakdown
	wait_until panel_is "PANEL_HEIGHT < $full_height"
	"$OVERLAY" ctl breakdown
	wait_until panel_is "PANEL_HEIGHT > $PANEL_HEIGHT"
	assert_equal "$(grep -c focus "$GAME_LOG")" "$focus_changes"
}

has_focus() {
	[ "$(swaymsg -t get_tree | jq '.. | select(.focused? == true).window')" = "$1" ]
}

# A seat without a mouse tells clients of no clicks, but sway focuses the window that is hit.
test_clicks_go_through_to_the_window_below() {
	start_sway_with_game "focus_follows_mouse no"
	swaymsg -q fullscreen disable
	start_game
	wait_until has_focus "$GAME_WINDOW"
	swaymsg -q focus left
	assert_status 1 has_focus "$GAME_WINDOW"
	start_panel
	wait_until panel_is "PANEL_X > 640"
	swaymsg -q seat seat0 cursor set $((PANEL_X + 100)) $((PANEL_Y + 50))
	swaymsg -q seat seat0 cursor press button1
	wait_until has_focus "$GAME_WINDOW"
}

test_hotkeys_come_through_xwayland_while_its_game_has_the_keyboard() {
	need_programs wtype
	start_sway_with_game
	start_panel --toggle-key F6
	wait_until panel_is_seen
	wtype -s 500 -k F6 -s 500
	wait_until grep -q key "$GAME_LOG"
	wait_until panel_is_gone
}

test_an_edit_of_the_config_file_moves_the_panel() {
	start_sway_with_game
	touch "$WORK/own"
	start_panel --config "$WORK/own"
	wait_until panel_is "PANEL_X > 640"
	echo 'position = bottom-left' >"$WORK/own"
	wait_until panel_is "PANEL_X < 100 && PANEL_WIDTH < 640"
}

test_screenshot_holds_the_screen_with_the_panel_hidden_or_not() {
	start_sway_with_game
	start_panel
	local left width
	for _ in shown hidden; do
		save_bundle
		assert_equal "$("$TOOLS/pixels" size "$BUNDLE.png")" "1280 720"
		read -r left _ width _ < <("$TOOLS/pixels" box "$BUNDLE.png" $GAME_COLOUR)
		assert_equal $((left + width)) 1268
		assert_png "$BUNDLE.png"
		"$OVERLAY" ctl toggle
	done
	assert_lacks "$WORK/err" "panel alone"
	stop_overlay
}

test_screenshot_waits_for_a_compositor_that_holds_both_buffers() {
	start_sway_with_game
	start_panel --interval 50
	wait_until panel_is_seen
	kill -STOP "$SWAY_PID"
	await_intervals 5
	kill -USR1 "$RUNNING"
	sleep 0.2
	kill -CONT "$SWAY_PID"
	wait_until has_shot
	assert_equal "$("$TOOLS/pixels" size "$SHOT")" "1280 720"
	assert_png "$SHOT"
}

test_screenshot_of_a_turned_output_holds_the_panel_alone_and_says_so() {
	start_sway_with_game "output * transform 90"
	start_panel
	wait_until panel_is "PANEL_X + PANEL_WIDTH == 708"
	save_bundle
	assert_contains "$WORK/err" "panel alone"
	assert_equal "$("$TOOLS/pixels" size "$BUNDLE.png" | cut -d ' ' -f 1)" "$PANEL_WIDTH"
	assert_png "$BUNDLE.png"
}

# Its games are tiled, because sway 1.7 can leave old pixels in grim's picture when two outputs show
# fullscreen windows. The first output has the focus afterwards.
add_4k_output() {
	swaymsg -q fullscreen disable
	swaymsg -q create_output
	swaymsg -q "output HEADLESS-2 resolution 3840x2160 scale $1; focus output HEADLESS-2"
	start_game
	SEEN_OUTPUT=HEADLESS-2 wait_until panel_is_gone
	swaymsg -q focus output HEADLESS-1
}

test_chosen_output_gets_the_panel_at_its_scale() {
	start_sway_with_game
	add_4k_output 2
	start_panel
	wait_until panel_is_seen
	local width=$PANEL_WIDTH
	stop_overlay

	start_panel --monitor headless-2 --position bottom-right
	SEEN_OUTPUT=HEADLESS-2 wait_until panel_is "PANEL_WIDTH == 2 * $width &&
		PANEL_X + PANEL_WIDTH == 3816 && (2136 - PANEL_Y - PANEL_HEIGHT) / 2 == 0"
	panel_is_gone

	assert_status 1 "$OVERLAY" --demo --duration 1 --monitor DP-1 2>"$WORK/refusal"
	assert_contains "$WORK/refusal" "1 or HEADLESS-2 (3840x2160)"
}

test_focused_output_gets_the_panel_at_a_fractional_scale() {
	start_sway_with_game
	start_panel
	wait_until panel_is_seen
	local width=$PANEL_WIDTH
	add_4k_output 1.5
	swaymsg -q focus output HEADLESS-2
	"$OVERLAY" ctl toggle
	wait_until panel_is_gone
	"$OVERLAY" ctl toggle
	SEEN_OUTPUT=HEADLESS-2 wait_until panel_is "(PANEL_WIDTH - $width * 3 / 2) / 3 == 0 &&
		(3822 - PANEL_X - PANEL_WIDTH) / 3 == 0"
}

test_frozen_compositor_does_not_stop_measuring() {
	start_sway_with_game
	start_panel --interval 50
	wait_until panel_is_seen
	kill -STOP "$SWAY_PID"
	await_intervals 5
	"$OVERLAY" ctl breakdown
	await_intervals 20
	kill -CONT "$SWAY_PID"
	wait_until panel_is "PANEL_HEIGHT < $PANEL_HEIGHT"
}

test_compositor_that_goes_away_leaves_a_summary_and_the_last_seconds() {
	start_sway_with_game
	start_panel
	wait_until panel_is_seen
	end_process "$SWAY_PID"
	await_exit "$RUNNING"
	assert_contains "$WORK/err" "the Wayland compositor went away"
	assert_json "$WORK/summary" '.clients[0].requests > 0'
	assert_crash_is_saved
}

test_compositor_that_goes_away_is_saved_without_a_panel_or_xwayland() {
	start_sway_with_game
	DISPLAY='' start_overlay --demo
	end_process "$SWAY_PID"
	wait_until has_said Saved
	assert_crash_is_saved
}

test_x11_window_and_frames_work_through_xwayland() {
	start_sway
	start_game --fullscreen --period 20
	start_overlay --display x11
	wait_until panel_is "PANEL_X + PANEL_WIDTH == 1268"
	wait_until grep -q '"frames":[1-9]' "$WORK/lines"
	save_bundle
	assert_contains "$WORK/err" "panel alone"
	stop_overlay
	assert_json "$WORK/summary" "any(.clients[]; .pid == $GAME_PID and .frames > 0)"
}

# sway hands the keyboard to an unmanaged X11 window, unless its type says that it needs none.
test_x11_window_leaves_a_native_game_the_keyboard() {
	need_programs weston-eventdemo wtype
	start_sway
	# A keyboard that stays plugged in.
	start wtype -k a -s 600000
	launch /dev/null "$WORK/native" env WAYLAND_DEBUG=client weston-eventdemo
	wait_until grep -q 'wl_keyboard.*enter' "$WORK/native"
	start_overlay --demo --display x11
	wait_until panel_window
	await_intervals 10
	assert_status 1 grep 'wl_keyboard.*leave' "$WORK/native"
}

test_compositor_without_layer_shell_gets_the_x11_window() {
	need_programs weston
	start_x
	start_game
	launch /dev/null "$WORK/weston.log" weston --backend=headless-backend.so --no-config \
		--shell=kiosk-shell.so --socket=plain
	wait_until test -S "$XDG_RUNTIME_DIR/plain"
	export WAYLAND_DISPLAY=plain
	start_panel
	wait_until panel_is_seen
	stop_overlay

	has_layer_shell || return 0
	assert_status 1 env -u DISPLAY "$OVERLAY" --demo --display wayland 2>"$WORK/refusal"
	assert_contains "$WORK/refusal" "has no layer-shell, and there is no X server"
}

test_modes_come_from_the_compositor_where_there_is_no_x_server() {
	has_layer_shell || skip "optional: built with WAYLAND=0"
	start_sway "output * resolution 1280x720@75Hz"
	unset DISPLAY
	start_overlay
	wait_until grep -q '"refresh_hz":75' "$WORK/lines"
	stop_overlay
	assert_json "$WORK/summary" '[.outputs[] | .name, .width, .height] == ["HEADLESS-1", 1280, 720]'
}

run_tests "$@"
