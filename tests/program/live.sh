#!/bin/bash
# The live loop: sudo, no privilege, and a display or a capture process that goes away.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh
. tests/support/x11.sh

test_under_sudo_it_uses_the_users_display_config_and_folders() {
	add_probes
	start_x
	share_with_nobody
	mkdir -p "$WORK/config/gpu-overlay" "$WORK/pictures"
	chown nobody "$WORK/pictures"
	printf '[sampling]\ninterval = 100\n[saving]\nflight-seconds = 0.5\n' >"$WORK/config/gpu-overlay/config"
	echo "XDG_PICTURES_DIR=\"$WORK/pictures\"" >"$WORK/config/user-dirs.dirs"
	: >"$WORK/lines"
	launch "$WORK/lines" "$WORK/err" env SUDO_USER=nobody SUDO_UID=65534 SUDO_GID=65534 "$OVERLAY" \
		--nice -5 --json --summary "$WORK/summary" --screenshot "$WORK/panel.png"
	RUNNING=$STARTED
	wait_until panel_window
	"$CLIENT" --requests 20 --wait-us 100 >/dev/null
	await_intervals 7
	save_bundle
	assert_equal "$(ps -o ni= -p "$RUNNING" | xargs)" -5
	stop_overlay
	assert_json "$WORK/summary" '.clients[0].waits == 20'
	assert_equal "$(dirname "$BUNDLE")" "$WORK/pictures"
	assert_equal "$(stat -c %U "$BUNDLE".* "$WORK"/{summary,panel.png} | uniq -c | xargs)" "5 nobody"
	"$OVERLAY" report --json "$BUNDLE.perf.data" >"$WORK/report"
	assert_json "$WORK/report" '.duration_ns == 5e8'
}

test_without_tracing_it_still_refreshes_and_saves() {
	start_overlay --tracefs "$WORK"
	await_intervals 3
	save_bundle
	stop_overlay
	assert_json "$WORK/summary" '.machine.cpu_load_fraction != null and .demo == false'
	"$OVERLAY" report --json "$BUNDLE.perf.data" >"$WORK/report"
	assert_json "$WORK/report" '.machine.cpu_load_fraction != null and (.notes | any(test("--tracefs")))'
}

test_a_killed_display_still_gives_the_summary_and_a_picture() {
	add_probes
	start_x
	start_overlay --display x11 --screenshot "$WORK/panel.png"
	wait_until panel_window
	"$CLIENT" --requests 20 --wait-us 100 >/dev/null
	kill -KILL "$X_PID"
	await_exit "$RUNNING"
	assert_json "$WORK/summary" '.clients[0].waits == 20'
	assert_png "$WORK/panel.png"
	assert_contains "$WORK/err" "X server"
}

test_a_recording_and_a_game_outlive_the_display() {
	add_probes
	start_x
	launch /dev/null "$WORK/err" "$OVERLAY" record -o "$WORK/perf.data"
	RUNNING=$STARTED
	launch "$WORK/truth" "$WORK/err" "$OVERLAY" run --summary "$WORK/summary" -- \
		"$CLIENT" --requests 20 --wait-us 100 --gate "$WORK/gate"
	wait_until panel_window
	wait_until test -s "$WORK/perf.data"
	kill -KILL "$X_PID"
	wait_until has_said "X server"
	touch "$WORK/gate"
	await_exit "$STARTED"
	stop_overlay
	"$OVERLAY" report --json "$WORK/perf.data" >"$WORK/report"
	assert_json "$WORK/report" '.clients[0].waits == 20'
	assert_json "$WORK/summary" '.clients[0].waits == 20'
}

test_a_frozen_display_holds_up_neither_measuring_nor_the_exit() {
	start_x
	start_overlay --demo --display x11 --interval 20
	wait_until panel_window
	kill -STOP "$X_PID"
	await_intervals 50
	stop_overlay
	assert_json "$WORK/summary" '.events > 0'
}

test_a_killed_capture_process_is_told_and_is_no_hung_gpu() {
	add_probes
	start_overlay
	launch "$WORK/truth" "$WORK/err" "$CLIENT" --hang
	wait_until grep -q '"waits_open":1' "$WORK/lines"
	kill -KILL "$(pgrep -P "$RUNNING")"
	wait_until has_said "tracing stopped"
	await_intervals 3
	stop_overlay
	assert_json "$WORK/summary" '.notes | any(test("tracing stopped"))'
	assert_json "$WORK/lines" -s 'last | .clients | all((.blocked_ns // 0) == 0)'
}

test_a_stalled_reader_costs_no_events() {
	add_probes
	mkfifo "$WORK/pipe"
	launch "$WORK/pipe" "$WORK/err" "$OVERLAY" --json --interval 2 --summary "$WORK/summary"
	RUNNING=$STARTED
	exec 3<"$WORK/pipe"
	wait_until read -rt 0 -u 3
	"$CLIENT" --requests 1000 --rate 1000 --wait-us 100 >/dev/null
	stop_overlay
	cat <&3 >"$WORK/lines"
	assert_whole_lines "$WORK/lines"
	assert_contains "$WORK/err" "JSON lines were left out"
	assert_json "$WORK/summary" '.lost_events == 0 and .clients[0].waits == 1000'
}

test_pid_follows_a_launchers_children() {
	add_probes
	launch /dev/null "$WORK/err" "$CLIENT" --name bystander --seconds 60 --wait-us 5000
	launch "$WORK/truth" "$WORK/err" timeout --foreground 60 "$CLIENT" --name racer --seconds 60 \
		--rate 100
	start_overlay --pid "$STARTED"
	wait_until grep -q '"headline":{[^}]*racer' "$WORK/lines"
}

test_hidden_it_goes_on_measuring() {
	add_probes
	launch /dev/null "$WORK/err" "$OVERLAY" --display none --hidden --summary "$WORK/summary" \
		--output-dir "$WORK/saved"
	RUNNING=$STARTED
	wait_until "$OVERLAY" ctl breakdown
	"$CLIENT" --requests 20 --wait-us 100 >/dev/null
	save_bundle
	stop_overlay
	"$OVERLAY" report --json "$BUNDLE.perf.data" >"$WORK/report"
	assert_json "$WORK/report" '.clients[0].waits == 20'
	assert_same_totals "$WORK/summary" "$WORK/report"
}

run_tests "$@"
