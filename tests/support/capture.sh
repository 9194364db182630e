# shellcheck shell=bash
# For tests of the capture program, on this kernel and in the guest. Source it after harness.sh.

# capture_of PID: the capture process that this overlay started last, itself or through a parent.
capture_of() {
	local children
	read -ra children <"/proc/$1/task/$1/children" || true
	if ((${#children[@]})); then capture_of "${children[-1]}"; else echo "$1"; fi
}

# assert_sealed PID
assert_sealed() {
	local set
	for set in CapInh CapPrm CapEff CapAmb; do
		assert_equal "$set $(status_field "$1" $set)" "$set 0000000000000000"
	done
	assert_equal "$(status_field "$1" NoNewPrivs)" 1
	assert_equal "$(status_field "$1" Seccomp)" 2
	# One more than it inherits from a test in a container.
	assert_equal "$(status_field "$1" Seccomp_filters)" $(($(status_field $$ Seccomp_filters) + 1))
	[[ " $(status_field "$1" Uid | xargs) " != *" 0 "* ]] || fail "process $1 is root"
}

# descriptors_of PID: their kinds, sorted, on one line.
descriptors_of() {
	readlink "/proc/$1"/fd/* | sed -E 's/:\[[0-9]+\]//' | sort | paste -sd ' '
}

# Sets $RELAY to the process of $OVERLAY-capture that has a socket and counters, but no pipe.
find_relay() {
	for RELAY in $(pgrep -x gpu-overlay-cap); do
		if [ "/proc/$RELAY/exe" -ef "$OVERLAY-capture" ] &&
			[[ $(descriptors_of "$RELAY") == anon_inode:?perf_event?*socket ]] &&
			[[ $(descriptors_of "$RELAY") != *pipe* ]]; then
			return
		fi
	done
	fail "no relay is running"
}

has_ended() {
	[ ! -e "/proc/$1" ] || [ "$(status_field "$1" State)" = "Z (zombie)" ]
}

# status_field PID NAME
status_field() {
	sed -nE "s/^$2:\s*(.*\S)?\s*$/\1/p" "/proc/$1/status"
}

# assert_says FILE TEXT: however the lines are broken and the columns are padded.
assert_says() {
	tr -s ' \n' ' ' <"$1" >"$1.joined"
	assert_contains "$1.joined" "$2"
}
