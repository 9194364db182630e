#!/bin/bash
# `make run` goes live where it can, and otherwise says why and plays the demo.
. tests/support/harness.sh
. tests/support/kernel.sh

make_run() {
	MAKEFLAGS='' make --silent --old-file="$OVERLAY" --old-file="$OVERLAY-capture" BUILD="$BUILD" \
		run ARGS="--duration 0.6 --summary $WORK/summary.json" >"$WORK/out" 2>"$WORK/err"
}

test_it_plays_the_demo_in_the_terminal_without_a_gpu() {
	need_kernel
	[ ! -e "$TRACEFS/events/drm" ] || skip "this machine has a GPU driver"
	make_run
	assert_contains "$WORK/err" "no GPU has a driver"
	assert_contains "$WORK/out" DEMO
}

test_it_goes_live_with_one() {
	add_probes
	make_run
	assert_json "$WORK/summary.json" '.demo == false'
	assert_lacks "$WORK/err" demo
}

run_tests "$@"
