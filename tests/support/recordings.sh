# shellcheck shell=bash
# For tests of what `report` makes of a file. Source it after harness.sh.

# make_recording [OPTION...] FORM NAME: writes $WORK/NAME, and its figures to $WORK/truth.json.
make_recording() {
	"$TOOLS/make_recording" "${@:1:$#-1}" "$WORK/${*: -1}" >"$WORK/truth.json"
}

# report [OPTION...] FILE: into $WORK/report.json.
report() {
	"$OVERLAY" report --json "$@" >"$WORK/report.json"
}

# assert_report [JQ_OPTION...] FILTER
assert_report() {
	assert_json "$WORK/report.json" "$@"
}

assert_note() {
	assert_report --arg text "$1" "any(.notes[]; contains(\$text))"
}

# The report's sums are those of $WORK/truth.json, and it has nothing to warn of.
assert_true_totals() {
	assert_report --slurpfile truth "$WORK/truth.json" "
		{requests: ([.clients[].requests] | add), waits: ([.clients[].waits] | add),
		 wait_total_ns: ([.clients[].wait_total_ns] | add)} == \$truth[0] and .late_events == 0
		and all(.notes[]; test(\"cut off|damaged|could not be read|different times\") | not)"
}

# assert_refused FILE TEXT
assert_refused() {
	assert_status 1 report "$1" 2>"$WORK/error"
	assert_contains "$WORK/error" "$2"
	[ ! -s "$WORK/report.json" ] || fail "figures were printed for $1"
}

# overwrite FILE OFFSET BYTES: as printf spells them.
overwrite() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# offset_of FILE TEXT: where it first stands.
offset_of() {
	grep -abo -m 1 -F -- "$2" "$1" | sed -n '1s/:.*//p'
}

# print_trace FILE [OPTION...]: as text. trace-cmd 3.1 looks for the clock's name in memory that it
# never set. With random addresses there, about one run in 256 prints its times as raw ticks.
print_trace() {
	setarch --addr-no-randomize trace-cmd report -i "$@"
}

# convert_trace FROM TO COMPRESSION: to trace.dat 7.
convert_trace() {
	trace-cmd convert -i "$1" -o "$2" --file-version 7 --compression "$3" >/dev/null 2>&1
}
