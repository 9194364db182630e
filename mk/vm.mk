# `make test-vm` runs tests/vm/*.sh under Debian's stock 6.12 kernel, in QEMU and without KVM.
# The kernel comes from apt. Where apt has none, give its package: VM_KERNEL_DEB=linux-image-….deb
VM_BUILD := $(BUILD)/vm
VM_TESTS ?= $(wildcard tests/vm/*.sh)
VM_PARTS := $(VM_BUILD)/kernel/vmlinuz $(VM_BUILD)/syncobj_client_64 $(VM_BUILD)/syncobj_client_32

$(VM_BUILD)/kernel/vmlinuz: tests/vm/machine/fetch-kernel
	$< $(@D) $(VM_KERNEL_DEB)

# Static, so that the guest needs no 32-bit libraries.
$(VM_BUILD)/syncobj_client_%: tests/vm/syncobj_client.c overlay/common/base.c
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) -O2 -m$* -static -pthread -o $@ $^

.PHONY: test-vm vm-programs
vm-programs: $(PROGRAMS) $(VM_PARTS)

test-vm: vm-programs
	BUILD=$(BUILD) tests/run $(VM_TESTS)
