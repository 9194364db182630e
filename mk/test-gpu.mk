# The test GPU of tests/vm/gpu.sh: a module for the guest's kernel, and its clients.
# `make test-blame` is the long pass over it, with several hundred hitches.
TEST_GPU := $(BUILD)/vm/gpu

# The kernel's macros do all of these.
TIDY_IN_KERNEL := --header-filter=test_gpu --checks=-performance-no-int-to-ptr,-bugprone-sizeof-expression,-misc-unused-parameters

# Kbuild writes beside the source, and takes none of our flags.
$(TEST_GPU)/test_gpu.ko: tests/vm/gpu/driver.c tests/vm/gpu/test_gpu.h $(BUILD)/vm/kernel/vmlinuz
	$(call say,MODULE)
	@mkdir -p $(@D)/module
	@cp $(filter tests/%,$^) $(@D)/module
	@printf '%s\n' 'obj-m := test_gpu.o' 'test_gpu-y := driver.o' 'ccflags-y := -Werror' \
		>$(@D)/module/Kbuild
	env -i PATH="$$PATH" make --silent -C $(BUILD)/vm/kernel/build M=$(abspath $(@D))/module \
		CC=gcc CONFIG_DEBUG_INFO_BTF_MODULES= modules
	cd $(BUILD)/vm/kernel/build && clang-tidy --quiet $(TIDY_IN_KERNEL) $(abspath $<) -- -nostdinc -std=gnu11 -w \
		$$(head -n 1 $(abspath $(@D))/module/.driver.o.cmd | grep -oE ' -(I|D|include )[^ ]+' | tr -d "'") \
		>$(abspath $@).log 2>&1 || { cat $(abspath $@).log; false; }
	@cp $(@D)/module/test_gpu.ko $@

TEST_GPU_CLIENTS := $(addprefix $(TEST_GPU)/,game rival compositor)

$(TEST_GPU_CLIENTS): $(TEST_GPU)/%: tests/vm/gpu/%.c tests/vm/gpu/client.c overlay/common/base.c \
		$(wildcard tests/vm/gpu/*.h)
	$(call say,CC)
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) -O2 -static -pthread -o $@ $(filter %.c,$^)

.PHONY: test-blame
vm-programs: $(TEST_GPU)/test_gpu.ko $(TEST_GPU_CLIENTS)

test-blame: vm-programs
	BUILD=$(BUILD) tests/vm/gpu.sh long_pass
