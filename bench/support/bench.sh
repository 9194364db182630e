# shellcheck shell=bash
# For benchmarks. Source it after tests/support/harness.sh.

export LC_NUMERIC=C

# From one number a line.
median_and_spread() {
	sort -g | awk 'function shown(x) { return sprintf(x >= 100 || x == int(x) ? "%.0f" : "%.2f", x) }
		{ values[NR] = $1 }
		END {
			median = (values[int((NR + 1) / 2)] + values[int(NR / 2) + 1]) / 2
			printf "%s (%s to %s)\n", shown(median), shown(values[1]), shown(values[NR])
		}'
}

# Elapsed, then user and system together.
ms_of() {
	local TIMEFORMAT='%3R %3U %3S'
	{ time "$@" >/dev/null 2>&1; } 2>&1 | awk '{ print $1 * 1000, ($2 + $3) * 1000 }'
}

measurement() {
	"$MEASUREMENT" >&3
}

# run_measurements FUNCTION...: each as a test is run, but with its standard output shown.
run_measurements() {
	local outcome status=0
	exec 3>&1
	for MEASUREMENT; do
		# Not before an `||`, which would turn off `set -e` inside it.
		outcome=$(run_tests measurement)
		[[ $outcome = ok* ]] || status=1
		[ "$outcome" = "ok 1 - measurement" ] || echo "$MEASUREMENT: ${outcome#*measurement}"
	done
	return $status
}
