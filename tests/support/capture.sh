# shellcheck shell=bash
# For tests of the capture program, on this kernel and in the guest. Source it after harness.sh.

# capture_of PID: the capture process that this overlay started.
capture_of() {
	tr -d ' ' <"/proc/$1/task/$1/children"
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
