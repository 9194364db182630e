# shellcheck shell=bash
# A private X server, a stand-in game on it, and ways to see the panel. Source after harness.sh.

readonly GAME_COLOUR=ff0000
# Keycodes, since xdotool would add the left Shift to a chord with the right one.
# shellcheck disable=SC2034
readonly KEY_SHIFT_R=62 KEY_SHIFT_L=50 KEY_CTRL_L=37 KEY_F6=72 KEY_F7=73 KEY_F8=74 KEY_A=38

need_programs() {
	local program
	for program; do
		command -v "$program" >/dev/null || skip "$program is not installed"
	done
}

# Keeps a test away from the desktop, the config and the overlay of whoever runs it.
leave_desktop() {
	unset DISPLAY WAYLAND_DISPLAY GAMESCOPE_WAYLAND_DISPLAY SWAYSOCK SUDO_UID SUDO_GID SUDO_USER
	export XDG_CONFIG_HOME=$WORK/config
}

# start_x [WIDTHxHEIGHT [XVFB_OPTION...]]: sets $DISPLAY and $X_PID.
start_x() {
	need_programs Xvfb xdotool
	leave_desktop
	rm -f "$WORK/display"
	start Xvfb -displayfd 3 -noreset -nolisten tcp -screen 0 "${1:-1280x720}x24" "${@:2}" \
		3>"$WORK/display" 2>>"$WORK/xvfb.log"
	# shellcheck disable=SC2034
	X_PID=$STARTED
	wait_until test -s "$WORK/display"
	DISPLAY=:$(<"$WORK/display")
	export DISPLAY
}

start_openbox() {
	need_programs openbox
	start openbox --startup "touch $WORK/openbox-ready" >"$WORK/openbox.log" 2>&1
	wait_until test -e "$WORK/openbox-ready"
}

start_picom() {
	need_programs picom
	start picom --config /dev/null --backend xrender --log-level debug \
		--log-file "$WORK/picom.log"
	wait_until grep -qs "Screen redirected\|draw_callback" "$WORK/picom.log"
}

# start_game [X11_GAME_OPTION...]: sets $GAME_PID, $GAME_WINDOW and $GAME_LOG, which it prints to.
start_game() {
	GAME_LOG=$(mktemp "$WORK/game.XXXX")
	start "$TOOLS/x11_game" "$@" >"$GAME_LOG"
	# shellcheck disable=SC2034
	GAME_PID=$STARTED
	wait_until grep -q '^ready' "$GAME_LOG"
	# shellcheck disable=SC2034
	GAME_WINDOW=$(awk '$1 == "ready" { print $2; exit }' "$GAME_LOG")
}

# press KEYCODE...: all down in turn, then up.
press() {
	local code steps=()
	for code; do steps+=(keydown "$code"); done
	for code; do steps+=(keyup "$code"); done
	xdotool "${steps[@]}"
}

panel_window() {
	xdotool search --onlyvisible --class '^gpu-overlay$' 2>/dev/null
}

grab_screen() {
	"$TOOLS/pixels" grab "$1"
}

# Whether something covers a game that fills the screen. Sets $PANEL_X, $PANEL_Y, $PANEL_WIDTH
# and $PANEL_HEIGHT, and leaves the screen in $WORK/screen.png.
panel_is_seen() {
	local box
	grab_screen "$WORK/screen.png" || fail "cannot read the screen"
	box=$("$TOOLS/pixels" box "$WORK/screen.png" $GAME_COLOUR) || fail "cannot read the picture"
	# shellcheck disable=SC2034
	read -r PANEL_X PANEL_Y PANEL_WIDTH PANEL_HEIGHT <<<"$box"
	[ -n "$box" ]
}

panel_is_gone() {
	! panel_is_seen
}

# panel_is ARITHMETIC: whether it is seen, and that holds of $PANEL_X and the others.
panel_is() {
	panel_is_seen && (($1))
}

# start_panel OPTION...: the demo on whichever display the environment offers. Needs app.sh.
start_panel() {
	start_overlay --demo --display auto "$@"
}

# Whether the overlay has saved a screenshot, whose path is then in $SHOT.
has_shot() {
	# shellcheck disable=SC2034
	SHOT=$(compgen -G "$WORK/saved/*.png")
}

# One bundle was saved, whose events hold the demo's game and say why they were saved.
assert_crash_is_saved() {
	has_shot
	assert_png "$SHOT"
	"$OVERLAY" report --json "${SHOT%.png}.perf.data" >"$WORK/report"
	assert_json "$WORK/report" '.clients[0].requests > 0 and any(.setup[].text; contains("went away"))'
}
