# `make test-vm` runs tests/vm/*.sh under Debian's stock 6.12 kernel, in QEMU and without KVM.
# The kernel comes from apt. Where apt has none, give its package: VM_KERNEL_DEB=linux-image-….deb
VM_BUILD := $(BUILD)/vm
VM_TESTS ?= $(wildcard tests/vm/*.sh)
VM_PARTS := $(VM_BUILD)/kernel/vmlinuz $(VM_BUILD)/print_presents \
	$(foreach bits,64 32,$(VM_BUILD)/syncobj_client_$(bits) $(VM_BUILD)/present_client_$(bits))

$(VM_BUILD)/kernel/vmlinuz: tests/vm/machine/fetch-kernel
	$(call say,FETCH)
	$< $(@D) 6.12 $(VM_KERNEL_DEB)

$(VM_BUILD)/kernel-6.1/vmlinuz: tests/vm/machine/fetch-kernel
	$(call say,FETCH)
	$< $(@D) 6.1

# Static, so that the guest needs no 32-bit libraries.
$(VM_BUILD)/syncobj_client_%: tests/vm/syncobj_client.c overlay/common/base.c
	$(call say,CC)
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) -O2 -m$* -static -pthread -o $@ $^

$(VM_BUILD)/present_client_%: tests/vm/present_client.c overlay/common/base.c
	$(call say,CC)
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) -O2 -m$* -static -o $@ $^

$(VM_BUILD)/print_presents: $(BUILD)/tests/vm/print_presents.o $(ARCHIVE)
	$(call link,$(LIBRARIES))

.PHONY: test-vm vm-programs
vm-programs: $(PROGRAMS) $(VM_PARTS)

test-vm: vm-programs
	BUILD=$(BUILD) TEST_JOBS=$${TEST_JOBS:-$$(nproc)} tests/run $(VM_TESTS)
