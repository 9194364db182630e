# shellcheck shell=bash
# Sourced by each test script, which defines functions named test_* and then calls run_tests.
# Each runs in a subshell under `set -e`, with an empty folder in $WORK.

BUILD=$(realpath "${BUILD:-build}")
export OVERLAY=$BUILD/gpu-overlay TOOLS=$BUILD/tests/tools
# Other people's recordings, which are not part of this project.
PUBLIC_DATA=${PUBLIC_DATA:-$PWD/../shared/public}
readonly SKIP_STATUS=77

fail() {
	echo "$*" >&2
	exit 1
}

skip() {
	echo "$*" >"$WORK/.skip-reason"
	exit $SKIP_STATUS
}

need_public_data() {
	[ -d "$PUBLIC_DATA" ] || skip "optional: set PUBLIC_DATA to a folder of real recordings"
}

assert_equal() {
	[ "$1" = "$2" ] || fail "expected '$2' but got '$1'"
}

# assert_contains FILE TEXT
assert_contains() {
	grep -aqF -- "$2" "$1" || fail "no '$2' in $1: $(head -c 2000 "$1")"
}

# assert_png FILE: it decodes whole, and holds our text in its bright or its dim colour.
assert_png() {
	local bright dim
	bright=$("$TOOLS/pixels" count "$1" f4f6f9)
	dim=$("$TOOLS/pixels" count "$1" aab2c0)
	assert_equal "$((bright + dim > 50))" 1
}

# assert_lacks FILE TEXT
assert_lacks() {
	[ -e "$1" ] || fail "$1 does not exist"
	if grep -aqF -- "$2" "$1"; then fail "found '$2' in $1"; fi
}

# assert_json FILE [JQ_OPTION...] FILTER: the filter must give true.
assert_json() {
	local file=$1
	shift
	[ "$(jq "$@" "$file")" = true ] || fail "not true of $file: $*: $(head -c 3000 "$file")"
}

# assert_status STATUS COMMAND...
assert_status() {
	local expected=$1 status=0
	shift
	"$@" || status=$?
	[ "$status" = "$expected" ] || fail "exit status $status, not $expected, from: $*"
}

# wait_until COMMAND...: tries for 30 seconds, so that a busy machine is no failure.
wait_until() {
	local deadline=$((SECONDS + 30))
	until "$@"; do
		((SECONDS < deadline)) || fail "timed out waiting for: $*"
		sleep 0.05
	done
}

# at_end COMMAND...: runs when the test ends, the latest first.
at_end() {
	CLEANUPS=("$(printf '%q ' "$@")" "${CLEANUPS[@]}")
}

# It may be stopped, or may end by itself at any step, and its exit status does not matter.
# Once it has ended, its pid may soon be that of another test's process. SIGCONT goes first:
# LeakSanitizer stops a process as it exits, and waits for ever if a SIGCONT cancels that stop.
end_process() {
	{
		grep -qx "$1" <<<"$(jobs -pr)" && kill -CONT "$1" && kill "$1" &&
			! timeout 5 tail -s 0.02 --pid="$1" -f /dev/null && kill -KILL "$1"
		wait "$1"
	} 2>/dev/null || true
}

# start COMMAND...: in the background, with its pid in $STARTED, until the test ends at the latest.
start() {
	"$@" &
	STARTED=$!
	at_end end_process "$STARTED"
}

run_cleanups() {
	set +e
	local cleanup
	for cleanup in "${CLEANUPS[@]}"; do eval "$cleanup"; done
}

# run_tests [NAME...]: all of them by default.
run_tests() {
	local names=("$@") name number=0 failures=0 status log
	((${#names[@]})) || mapfile -t names < <(compgen -A function test_)
	log=$(mktemp)
	for name in "${names[@]}"; do
		number=$((number + 1))
		WORK=$(mktemp -d)
		chmod 755 "$WORK"
		# Otherwise a test's `ctl quit` would reach the developer's own overlay.
		export XDG_RUNTIME_DIR=$WORK/.run
		mkdir -m 700 "$XDG_RUNTIME_DIR"
		(
			CLEANUPS=()
			trap run_cleanups EXIT
			set -eE -o pipefail
			trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
			"$name"
		) >"$log" 2>&1
		status=$?
		if ((status == 0)); then
			echo "ok $number - $name"
		elif ((status == SKIP_STATUS)) && [ -e "$WORK/.skip-reason" ]; then
			echo "ok $number - $name # SKIP $(cat "$WORK/.skip-reason")"
		else
			echo "not ok $number - $name"
			sed 's/^/# /' "$log"
			failures=$((failures + 1))
		fi
		rm -rf "$WORK"
	done
	rm -f "$log"
	((failures == 0))
}
