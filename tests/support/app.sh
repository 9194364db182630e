# shellcheck shell=bash
# For tests that keep an overlay running and look at what it writes. Source it after harness.sh.

has_lines() {
	[ "$(wc -l <"$1")" -ge "$2" ]
}

# launch OUT ERR COMMAND...: as `start`, with the redirections made in the background too.
launch() {
	: >>"$2"
	start exec_to "$@"
}

exec_to() {
	exec "${@:3}" >"$1" 2>>"$2"
}

# start_overlay OPTION...: until its first interval. It writes lines, summary, err and saved/ in
# $WORK, and its pid is in $RUNNING.
start_overlay() {
	local unseen=()
	# Without the kernel's lock, another test's flood of GPU events could bury it.
	if [[ $EUID = 0 && -z ${KERNEL_LOCK:-}${IS_GUEST:-} && " $* " != *" --demo "* ]]; then
		unseen=(--tracefs "$WORK")
	fi
	# An earlier overlay may still be writing to the old file.
	rm -f "$WORK/lines"
	: >"$WORK/lines"
	launch "$WORK/lines" "$WORK/err" "$OVERLAY" --display none --json --interval 100 \
		--summary "$WORK/summary" --output-dir "$WORK/saved" "${unseen[@]}" "$@"
	RUNNING=$STARTED
	wait_until has_lines "$WORK/lines" 1
}

# await_exit PID [STATUS]
await_exit() {
	timeout 60 tail -s 0.02 --pid="$1" -f /dev/null || fail "process $1 does not end"
	assert_status "${2:-0}" wait "$1"
}

stop_overlay() {
	kill "$RUNNING"
	await_exit "$RUNNING"
}

# await_intervals N: N more than there are now.
await_intervals() {
	wait_until has_lines "$WORK/lines" $(($(wc -l <"$WORK/lines") + $1))
}

has_said() {
	[ "$(grep -ac -- "$1" "$WORK/err")" -ge "${2:-1}" ]
}

# save_bundle: asks the overlay for one, and leaves its path without the ending in $BUNDLE.
save_bundle() {
	local before
	before=$(grep -ac Saved "$WORK/err" || true)
	kill -USR1 "$RUNNING"
	wait_until has_said Saved $((before + 1))
	# shellcheck disable=SC2034
	BUNDLE=$(sed -nE 's,.*Saved [^/]*(/.*)\.png.*,\1,p' "$WORK/err" | tail -n 1)
}

# assert_same_totals JSON JSON: every client's counts and times, of which there must be some.
assert_same_totals() {
	local totals='[.clients[] | select(.requests > 0 or .waits > 0) | {pid, name, requests, waits,
		wait_total_ns, blocked_ns, wait_min_ns, wait_max_ns, waits_discarded}] | sort_by(.pid)'
	assert_json "$1" "$totals | length > 0"
	diff <(jq "$totals" "$1") <(jq "$totals" "$2") >&2 || fail "$1 and $2 differ"
}

# assert_whole_lines FILE: each line is one JSON object by itself, the last included.
assert_whole_lines() {
	assert_equal "$(tail -c 1 "$1" | od -An -tx1)" " 0a"
	assert_json "$1" -Rn '[inputs | fromjson | .version == 1] | length > 0 and all'
}

# small_disk FOLDER SIZE: needs kernel.sh, for its private mount namespace.
small_disk() {
	[ "${MOUNT_NAMESPACE_OF:-}" = $$ ] || skip "a small disk needs a private mount namespace"
	mkdir -p "$1"
	mount -t tmpfs -o "size=$2" tmpfs "$1"
	at_end umount --lazy "$1"
}

# Lets the user nobody run the programs, wherever they were built, and write in $WORK.
share_with_nobody() {
	[ "$EUID" = 0 ] || skip "becoming another user needs root"
	cp "$OVERLAY" "$OVERLAY-capture" "$WORK"
	OVERLAY=$WORK/gpu-overlay
	chmod 1777 "$WORK"
	export XDG_RUNTIME_DIR=$WORK
}

# shellcheck disable=SC2034
AS_NOBODY=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# load_kernel: three clients at once, after add_probes. Their own counts go to $WORK/truth.
load_kernel() {
	"$CLIENT" --name flood --requests 30000 --retire >>"$WORK/truth" &
	local others=($!)
	"$CLIENT" --name threads --requests 100 --wait-us 500 --threads 3 >>"$WORK/truth" &
	others+=($!)
	"$CLIENT" --name migrant --requests 100 --wait-us 1000 --migrate >>"$WORK/truth"
	wait "${others[@]}"
}

# assert_load_is_in JSON [RECORDING]: all of load_kernel's events. perf's text goes to $WORK/script.
assert_load_is_in() {
	assert_json "$1" --slurpfile truth "$WORK/truth" '.lost_events == 0 and ($truth | length) == 3 and
		([$truth[] as $own | .clients[] | select(.pid == $own.pid) |
			.requests == $own.requests and .waits == $own.waits and
			.wait_total_ns >= $own.wait_inner_ns and .wait_total_ns <= $own.wait_outer_ns] ==
		[true, true, true])'
	(($# > 1)) || return 0
	perf script -i "$2" -F comm,pid,tid,event,trace >"$WORK/script"
	assert_equal "$(grep -cE '^ *(flood|threads|waiter|migrant) .* i915:' "$WORK/script")" \
		"$(jq -s 'map(.events) | add' "$WORK/truth")"
}
