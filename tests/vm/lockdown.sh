#!/bin/bash
# A kernel that is locked down from the start, and so has nothing in tracefs.
export VM_KERNEL_OPTIONS=lockdown=confidentiality
. tests/support/vm.sh
. tests/support/capture.sh

test_lockdown_is_named_as_the_obstacle() {
	load_drivers virtio_gpu
	assert_status 1 "$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "lockdown confidentiality"
	assert_says "$WORK/doctor" "Boot with lockdown=integrity"
}

run_tests "$@"
