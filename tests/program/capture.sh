#!/bin/bash
# The capture program on this kernel: losses, privilege, lifetime, and where tracefs is.
# shellcheck disable=SC2016
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh
. tests/support/capture.sh

readonly NOBODY=65534

# overflow_rings OVERLAY_PID: the client fires 20,000 events while nobody drains.
overflow_rings() {
	local capture
	capture=$(capture_of "$1")
	kill -STOP "$capture"
	wait_until grep -q stopped "/proc/$capture/status"
	"$CLIENT" --requests 20000 >"$WORK/truth.json"
	kill -CONT "$capture"
}

test_an_overflow_is_counted_in_the_json() {
	add_probes
	start_overlay --ring-kib 64 --wait-method off
	overflow_rings "$STARTED"
	wait_until grep -q '"lost_events": *[1-9]' "$WORK/lines"
	"$CLIENT" --requests 20 --wait-us 100 >"$WORK/after.json"
	stop_overlay
	# The forks and exits of the rest of the machine share the rings, and are lost too.
	assert_json "$WORK/summary" --slurpfile truth "$WORK/truth.json" '
		.lost_events as $lost | (.clients[] | select(.pid == $truth[0].pid)).requests |
		. < 2000 and . + $lost >= 20000 and . + $lost < 21000'
	assert_json "$WORK/summary" --slurpfile after "$WORK/after.json" '
		.clients[] | select(.pid == $after[0].pid) | .requests == 20 and .waits == 20'
	assert_equal "$(jq -s 'map(.lost_events) | add' "$WORK/lines")" \
		"$(jq .lost_events "$WORK/summary")"
}

test_an_overflow_is_counted_on_the_panel() {
	add_probes
	start "$OVERLAY" --display terminal --interval 100 --ring-kib 64 --wait-method off \
		>"$WORK/panel"
	wait_until test -s "$WORK/panel"
	overflow_rings "$STARTED"
	wait_until grep -aqE '(1[89]|20),[0-9]{3} events lost' "$WORK/panel"
}

test_a_small_ring_wraps_without_harm() {
	add_probes
	start_overlay --ring-kib 64 --wait-method off
	# Each burst fits the ring, and is drained before the next.
	for burst in {1..8}; do
		taskset -c "$(taskset -pc $$ | grep -oE '[0-9]+$')" \
			"$CLIENT" --requests 150 --wait-us 0 --name "burst$burst"
		wait_until grep -q "burst$burst" "$WORK/lines"
	done
	stop_overlay
	assert_json "$WORK/summary" '.lost_events == 0 and
		[.clients[] | [.requests, .waits]] == [range(8) | [150, 150]]'
}

test_the_queue_holds_what_a_stopped_overlay_misses() {
	add_probes
	start_overlay --ring-kib 16384
	kill -STOP "$STARTED"
	"$CLIENT" --requests 100000
	kill -CONT "$STARTED"
	stop_overlay
	assert_json "$WORK/summary" '.lost_events == 0 and .clients[0].requests == 100000'
}

test_under_sudo_the_overlay_and_the_capture_process_give_up_privilege() {
	add_probes
	share_with_nobody
	SUDO_UID=$NOBODY SUDO_GID=$NOBODY SECRET=kept start_overlay
	local capture
	capture=$(capture_of "$STARTED")
	assert_equal "$(status_field "$STARTED" Uid | xargs)" "$NOBODY $NOBODY $NOBODY $NOBODY"
	assert_equal "$(status_field "$STARTED" Groups)" $NOBODY
	assert_equal "$(status_field "$STARTED" CapPrm)" 0000000000000000
	assert_sealed "$capture"
	assert_equal "$(status_field "$capture" Uid | xargs)" "$NOBODY $NOBODY $NOBODY $NOBODY"
	assert_equal "$(status_field "$capture" Groups)" ""
	# Others of that user must not reach its descriptors.
	assert_status 2 "${AS_NOBODY[@]}" ls "/proc/$capture/fd"
	assert_lacks "/proc/$capture/environ" SECRET
	"$CLIENT" --requests 5
	stop_overlay
	assert_json "$WORK/summary" '.clients[0].requests == 5'
	assert_equal "$(stat -c %u "$WORK/summary")" $NOBODY
}

test_a_capture_process_that_cannot_give_up_root_stops() {
	add_probes request_add
	assert_status 1 setpriv --bounding-set -setuid "$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "could not give up its privilege (Operation not permitted)"
}

test_under_sudo_the_parent_ends_with_a_killed_overlay() {
	add_probes request_add
	share_with_nobody
	SUDO_UID=$NOBODY start_overlay
	local parent
	parent=$(status_field "$(capture_of "$STARTED")" PPid)
	assert_equal "$(status_field "$parent" PPid)" "$STARTED"
	kill -KILL "$STARTED"
	wait_until has_ended "$parent"
}

test_a_garbled_sudo_uid_does_not_leave_it_root() {
	[ "$EUID" = 0 ] || skip "giving up root needs root"
	assert_status 1 env SUDO_UID=12ab "$OVERLAY" --demo --display none --duration 1 2>"$WORK/err"
	assert_contains "$WORK/err" "cannot give up root"
	assert_status 1 env DOAS_USER=no-such-user "$OVERLAY" --demo --display none --duration 1 \
		2>"$WORK/err"
	assert_contains "$WORK/err" "cannot give up root"
}

test_doas_and_pkexec_are_undone_like_sudo() {
	share_with_nobody
	for variable in DOAS_USER=nobody PKEXEC_UID=$NOBODY; do
		assert_equal "$(env "$variable" "$OVERLAY" run --display none -- id -u | head -n 1)" $NOBODY
	done
}

test_too_few_descriptors_are_named_and_never_cost_only_some_events() {
	add_probes 'request_(add|wait)'
	local limit=8
	"$OVERLAY" doctor | sed -n '/^Events/,/^To do/p' >"$WORK/whole"
	until prlimit --nofile=$limit "$OVERLAY" doctor >"$WORK/doctor"; do
		assert_says "$WORK/doctor" "Too many open files"
		assert_says "$WORK/doctor" "sudo prlimit"
		limit=$((limit + 1))
	done
	((limit > 8)) || fail "no limit was too low"
	sed -n '/^Events/,/^To do/p' "$WORK/doctor" | diff "$WORK/whole" -
}

test_the_capture_process_ends_with_a_killed_overlay() {
	add_probes
	start_overlay
	local capture
	capture=$(capture_of "$STARTED")
	kill -KILL "$STARTED"
	wait_until has_ended "$capture"
}

test_clients_outside_its_pid_namespace_get_a_warning() {
	add_probes
	start unshare --pid --kill-child=TERM --mount-proc "$OVERLAY" --display none --json \
		--interval 100 >"$WORK/lines"
	wait_until has_lines "$WORK/lines" 1
	assert_lacks "$WORK/lines" "pid namespace"
	"$CLIENT" --requests 5
	wait_until grep -q "outside this pid namespace cannot be told apart" "$WORK/lines"
	kill -KILL "$STARTED"
}

test_the_capture_program_refuses_to_be_run_by_hand() {
	assert_status 2 "$BUILD/gpu-overlay-capture" >"$WORK/out" 2>"$WORK/err"
	assert_contains "$WORK/err" "is started by gpu-overlay"
	[ ! -s "$WORK/out" ]
}

test_the_capture_program_links_nothing_more() {
	readelf --dynamic "$BUILD/gpu-overlay-capture" | sed -nE 's/.*NEEDED.*\[(.*)\.so.*/\1/p' |
		grep -vE '^(lib(asan|ubsan|pthread)|ld-linux.*)$' | sort >"$WORK/libraries"
	assert_equal "$(xargs <"$WORK/libraries")" "libbpf libc libcap libm libseccomp libtraceevent"
}

test_a_missing_capture_program_is_named() {
	cp "$OVERLAY" "$WORK"
	assert_status 1 "$WORK/gpu-overlay" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "$WORK/gpu-overlay-capture cannot be run (No such file"
}

test_doctor_lists_the_events_and_slows_nothing_without_a_drm_driver() {
	add_probes 'request_(add|wait)'
	"$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "i915 i915_request_add, i915_request_wait_end, i915_request_wait_begin"
	assert_says "$WORK/doctor" "amdgpu none"
	assert_says "$WORK/doctor" "i915 requests seen"
	[ ! -e /sys/class/drm ] || return 0
	assert_says "$WORK/doctor" "method off fentry unavailable"
	assert_says "$WORK/doctor" "No DRM driver is loaded"
}

test_requests_are_counted_where_only_the_queue_event_exists() {
	add_probes request_queue
	start_overlay
	"$CLIENT" --requests 7 --queue
	stop_overlay
	assert_json "$WORK/summary" '.clients[0].requests == 7'
}

test_tracefs_is_found_where_it_is_given_and_only_if_it_is_tracefs() {
	add_probes
	mkdir -p "$WORK/real" "$WORK/fake/events/i915"
	mount -t tracefs tracefs "$WORK/real"
	at_end umount "$WORK/real"
	"$OVERLAY" doctor --tracefs "$WORK/real" >"$WORK/doctor"
	assert_says "$WORK/doctor" "tracefs as given"
	cp -r "$TRACEFS/events/i915/i915_request_add" "$WORK/fake/events/i915" 2>/dev/null || true
	assert_status 1 "$OVERLAY" doctor --tracefs "$WORK/fake" >"$WORK/doctor"
	assert_says "$WORK/doctor" "it is not tracefs"
}

test_without_gpu_events_it_names_the_cause_and_runs_on() {
	need_kernel
	[ ! -e "$TRACEFS/events/drm" ] || skip "this machine has a GPU driver"
	"$OVERLAY" --display none --duration 0.2 --summary "$WORK/summary" 2>"$WORK/err"
	assert_json "$WORK/summary" 'any(.notes[]; contains("no GPU tracepoints"))'
}

test_an_ordinary_user_is_told_the_cause_and_the_fix() {
	add_probes
	share_with_nobody
	"${AS_NOBODY[@]}" "$OVERLAY" --display none --duration 0.2 2>"$WORK/err"
	assert_equal "$(wc -l <"$WORK/err")" 1
	assert_contains "$WORK/err" "takes root or CAP_"
	assert_contains "$WORK/err" "sudo gpu-overlay"
}

run_tests "$@"
