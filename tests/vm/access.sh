#!/bin/bash
# Who may trace on a stock Debian kernel, and what the others are told.
# shellcheck disable=SC2016
. tests/support/vm.sh
. tests/support/app.sh
. tests/support/capture.sh

# A fresh copy of both programs, as installed: nothing is granted yet.
install_programs() {
	chmod 777 "$WORK"
	mkdir -m 755 "$WORK/it's bin"
	cp "$BUILD"/gpu-overlay{,-capture} "$WORK/it's bin"
	OVERLAY="$WORK/it's bin/gpu-overlay" CAPTURE="$WORK/it's bin/gpu-overlay-capture"
}

prepare() {
	load_drivers virtio_gpu vgem
	install_programs
}

# as USER COMMAND...: as after a new login.
as() {
	setpriv --reuid "$1" --regid "$1" --init-groups --reset-env "${@:2}"
}

# Runs the commands that doctor prints, as a user who pastes them would.
follow_doctor() {
	assert_status 1 as player "$OVERLAY" doctor >"$WORK/doctor"
	at_end groupdel gpu-overlay
	sed '1,/To do without sudo/d' "$WORK/doctor" | grep -E '^ {8}' | as player bash -e
}

# play_as USER [WRAPPER...]: leaves summary, truth.json and messages.
play_as() {
	rm -f "$WORK/summary"
	as "$@" "$OVERLAY" run --display none --summary "$WORK/summary" -- \
		"${SYNCOBJ_CLIENT}_64" every 2 >"$WORK/truth.json" 2>"$WORK/messages"
	cat "$WORK/messages"
	assert_json "$WORK/truth.json" '.waits == 12'
}

assert_exact() {
	assert_waits_match "$WORK/summary" "$WORK/truth.json"
}

# assert_refused TEXT: the game ran, nothing was traced, and one line says why.
assert_refused() {
	assert_json "$WORK/summary" '.events == 0 and all(.clients[]; .waits == null)'
	assert_note "$WORK/summary" "$1"
	assert_equal "$(grep "^gpu-overlay: " "$WORK/messages" | grep -cF "$1")" 1
}

set_paranoid() {
	at_end sh -c 'echo 3 >/proc/sys/kernel/perf_event_paranoid'
	echo "$1" >/proc/sys/kernel/perf_event_paranoid
}

test_root_without_a_gpu_driver_is_told_so() {
	"$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "GPU none found"
	assert_says "$WORK/doctor" "causes of hitches seen"
	assert_says "$WORK/doctor" "no GPU has a driver that shows its work"
}

# make_run_as USER: leaves summary and messages.
make_run_as() {
	as "$1" mk/run-overlay "$OVERLAY" --display none --duration 0.2 --summary "$WORK/summary" \
		2>"$WORK/messages"
}

# As on a server, or on any kernel that has DRM built in.
test_make_run_plays_the_demo_where_drm_has_no_gpu() {
	install_programs
	load_drivers drm
	"$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "drm drm_vblank_event"
	assert_says "$WORK/doctor" "no GPU has a driver that shows its work"
	make_run_as player
	assert_json "$WORK/summary" .demo
	assert_lacks "$WORK/messages" "Tracing the GPU takes root"
}

test_make_run_goes_live_through_sudo_or_says_why_not() {
	prepare
	make_run_as player
	assert_json "$WORK/summary" '.demo == false'
	assert_note "$WORK/summary" "caught with fentry"
	rm "$WORK/summary"
	make_run_as stranger
	assert_json "$WORK/summary" .demo
	assert_says "$WORK/messages" "perf_event_paranoid is 3"
}

test_doctor_gives_an_ordinary_user_advice_that_works() {
	prepare
	follow_doctor
	assert_says "$WORK/doctor" "GPU virtio"
	assert_says "$WORK/doctor" "perf_event_paranoid is 3, where tracing takes root or CAP_SYS_ADMIN"
	assert_says "$WORK/doctor" "sync objects not seen"
	as player "$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "may be run by group gpu-overlay"
	assert_says "$WORK/doctor" "sync objects seen"
	assert_says "$WORK/doctor" "To do Nothing"
}

test_a_member_gets_exact_waits_and_a_stranger_gets_none() {
	prepare
	follow_doctor
	play_as player
	assert_exact
	play_as stranger
	assert_refused "Only members of the group gpu-overlay"
	assert_contains "$WORK/messages" "sudo usermod --append --groups gpu-overlay"
	as stranger "$OVERLAY" record -o - --duration 1 >"$WORK/perf.data"
	assert_contains "$WORK/perf.data" "Only members of the group gpu-overlay"
	assert_lacks "$WORK/perf.data" "name: dma_fence"
}

test_a_new_member_is_told_to_log_in_again() {
	prepare
	follow_doctor
	assert_status 1 setpriv --reuid player --regid player --clear-groups --reset-env \
		"$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "log out and in again"
}

is_replaced() {
	local capture
	capture=$(capture_of "$RUNNING")
	[ "$capture" != "$1" ] && [ "$(status_field "$capture" Seccomp)" = 2 ]
}

# check_seal_through_hotplug [sudo]: as the player. CPU 1 goes and returns twice.
check_seal_through_hotplug() {
	local capture
	: >"$WORK/lines"
	launch "$WORK/lines" "$WORK/err" setpriv --reuid player --regid player --init-groups \
		--reset-env "$@" "$OVERLAY" --display none --json --interval 200 \
		--summary "$WORK/summary" --output-dir "$WORK/saved"
	RUNNING=$STARTED
	wait_until test -s "$WORK/lines"
	(($# == 0)) || RUNNING=$(xargs <"/proc/$STARTED/task/$STARTED/children")
	assert_equal "$(status_field "$RUNNING" CapPrm)" 0000000000000000
	taskset -c 1 "${SYNCOBJ_CLIENT}_64" every 2 >"$WORK/before.json"
	for _ in 1 2; do
		capture=$(capture_of "$RUNNING")
		assert_sealed "$capture"
		assert_status 2 as player ls "/proc/$capture/fd"
		echo 0 >/sys/devices/system/cpu/cpu1/online
		await_intervals 2
		# A CPU that only goes leaves no gap.
		assert_equal "$(capture_of "$RUNNING")" "$capture"
		echo 1 >/sys/devices/system/cpu/cpu1/online
		wait_until is_replaced "$capture"
	done
	assert_sealed "$(capture_of "$RUNNING")"
	taskset -c 1 "${SYNCOBJ_CLIENT}_32" crowd 2 >"$WORK/truth.json"
	save_bundle
	kill "$RUNNING"
	await_exit "$STARTED"
	assert_exact
	assert_waits_match "$WORK/summary" "$WORK/before.json"
	assert_note "$WORK/summary" "an unknown number of events lost"
	"$OVERLAY" report --json "$BUNDLE.perf.data" >"$WORK/replayed"
	assert_waits_match "$WORK/replayed" "$WORK/truth.json"
}

test_a_members_capture_process_is_sealed_through_hotplug() {
	prepare
	follow_doctor
	check_seal_through_hotplug
}

test_sudos_capture_process_is_sealed_through_hotplug() {
	prepare
	check_seal_through_hotplug sudo
}

test_a_member_may_not_say_where_tracefs_is() {
	prepare
	follow_doctor
	assert_status 1 as player "$OVERLAY" doctor --tracefs "$TRACEFS" >"$WORK/doctor"
	assert_says "$WORK/doctor" "Only root may say where tracefs is"
}

test_the_granted_program_ignores_its_environment() {
	prepare
	assert_status 2 as player env LD_SHOW_AUXV=1 "$CAPTURE" >"$WORK/before"
	assert_contains "$WORK/before" AT_SECURE
	follow_doctor
	assert_status 2 as player env LD_SHOW_AUXV=1 "$CAPTURE" >"$WORK/after"
	assert_lacks "$WORK/after" AT_SECURE
}

test_sudo_measures_for_the_invoking_user() {
	prepare
	play_as player sudo
	assert_exact
	assert_equal "$(stat -c %U "$WORK/summary")" player
	as player env WAYLAND_DISPLAY=wayland-7 XDG_CONFIG_HOME=/home/player/elsewhere bash -c \
		'sudo "$@"; true' - "$OVERLAY" run --display none -- \
		sh -c 'echo "$(id -un) $HOME $WAYLAND_DISPLAY $XDG_CONFIG_HOME"' >"$WORK/seen"
	assert_contains "$WORK/seen" "player /home/player wayland-7 /home/player/elsewhere"
}

test_an_overlay_made_setuid_runs_the_game_as_its_caller() {
	prepare
	chmod u+s "$OVERLAY"
	for claimed in 0 1000; do
		as stranger env SUDO_UID=$claimed "$OVERLAY" run --display none -- \
			grep -E '^(Uid|CapPrm)' /proc/self/status >"$WORK/status"
		assert_equal "$(head -n 2 "$WORK/status" | xargs)" \
			"Uid: 1001 1001 1001 1001 CapPrm: 0000000000000000"
	done
}

test_a_member_in_a_user_namespace_gains_nothing() {
	prepare
	follow_doctor
	assert_status 1 as player unshare --map-root-user --mount "$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "refuses to trace even for root"
}

test_paranoid_3_and_4_are_named_with_and_without_cap_perfmon() {
	prepare
	for level in 3 4; do
		set_paranoid $level
		play_as player
		assert_refused "perf_event_paranoid is $level, where tracing takes root or CAP_SYS_ADMIN."
		setcap cap_perfmon=ep "$CAPTURE"
		play_as player
		assert_refused "is $level, where tracing takes root or CAP_SYS_ADMIN; CAP_PERFMON is not"
		setcap -r "$CAPTURE"
	done
}

test_at_paranoid_2_cap_perfmon_leaves_tracefs_as_the_obstacle() {
	prepare
	set_paranoid 2
	setcap cap_perfmon=ep "$CAPTURE"
	play_as player
	assert_refused "reading tracefs takes root or CAP_DAC_READ_SEARCH"
	setcap cap_bpf,cap_perfmon,cap_dac_read_search=p "$CAPTURE"
	play_as player
	assert_exact
	as player "$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "Every user of this machine can run the capture program"
}

test_flatpak_is_recognised() {
	prepare
	follow_doctor
	at_end rm /.flatpak-info
	touch /.flatpak-info
	play_as player setpriv --no-new-privs
	assert_refused "from inside Flatpak"
	assert_status 1 as player setpriv --no-new-privs "$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "sandbox Flatpak"
	assert_lacks "$WORK/doctor" setcap
}

test_a_nosuid_mount_is_recognised() {
	prepare
	follow_doctor
	mount --bind -o nosuid "${OVERLAY%/*}" "${OVERLAY%/*}"
	at_end umount "${OVERLAY%/*}"
	play_as player
	assert_refused "nosuid mount"
}

test_a_member_traces_with_tracefs_only_under_debugfs_or_nowhere() {
	prepare
	follow_doctor
	umount "$TRACEFS"
	at_end mount -t tracefs tracefs "$TRACEFS"
	play_as player
	assert_exact
	assert_lacks /proc/mounts tracefs
	mount -t debugfs debugfs /sys/kernel/debug
	at_end umount --recursive /sys/kernel/debug
	play_as player
	assert_exact
	as player "$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "tracefs /sys/kernel/debug/tracing"
}

# Lockdown cannot be undone, so this comes last.
test_it_says_so_when_lockdown_forbids_bpf() {
	prepare
	echo integrity >/sys/kernel/security/lockdown
	play_as root
	assert_exact
	assert_note "$WORK/summary" "caught with fentry"
	echo confidentiality >/sys/kernel/security/lockdown
	play_as root
	assert_note "$WORK/summary" "does not run the BPF program that catches sync object waits"
	"$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "Kernel lockdown forbids BPF"
}

run_tests_in_order "$@"
