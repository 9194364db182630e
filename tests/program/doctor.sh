#!/bin/bash
# What doctor says of the desktop. Its advice on tracing is in capture.sh and tests/vm/access.sh.
. tests/support/harness.sh
. tests/support/capture.sh
. tests/support/x11.sh

# With a tracefs that is none, so that it traces nothing, whoever runs it.
doctor_says() {
	assert_status 1 "$OVERLAY" doctor --tracefs "$WORK" >"$WORK/doctor"
	assert_says "$WORK/doctor" "$1"
}

test_it_names_the_display_and_its_compositor() {
	leave_desktop
	doctor_says "the panel is drawn in the terminal"
	start_x
	doctor_says "display X11 without a compositor"
	start_picom
	doctor_says "display X11 with a compositor"
}

test_output_that_cannot_be_written_is_an_error() {
	leave_desktop
	assert_status 1 "$OVERLAY" doctor --tracefs "$WORK" >/dev/full 2>"$WORK/err"
	assert_contains "$WORK/err" "cannot write to standard output"
}

run_tests "$@"
