# Each overlay/capture/bpf/NAME.bpf.c becomes <NAME.skel.h>, which holds the compiled program and
# the functions that load it: NAME_bpf__open() and so on. Nothing of the running kernel is needed.
BPF_CC ?= clang
# Debian keeps bpftool off a user's PATH. Ubuntu's is a script that wants the running kernel's tools.
BPFTOOL ?= $(firstword $(wildcard /usr/lib/linux-tools/*/bpftool \
	/usr/sbin/bpftool) bpftool)

BPF_SOURCES := $(filter %.bpf.c,$(CAPTURE_SOURCES))
CAPTURE_SOURCES := $(filter-out $(BPF_SOURCES),$(CAPTURE_SOURCES))
GENERATED_HEADERS += $(BPF_SOURCES:overlay/capture/bpf/%.bpf.c=$(BUILD)/generated/%.skel.h)

# libbpf's macros need GNU C. Version 3 has the atomic instructions, and came with Linux 5.12.
BPF_FLAGS = -target bpf -mcpu=v3 -std=gnu11 -ffreestanding -O2 -g -Iinclude \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libbpf)) \
	-idirafter /usr/include/$(shell $(CC) -print-multiarch) \
	-Wall -Wextra -Wshadow -Wno-unused-parameter $(filter -Werror,$(CFLAGS))

$(BUILD)/%.bpf.o: %.bpf.c
	$(call say,BPF)
	@mkdir -p $(@D)
	$(BPF_CC) $(BPF_FLAGS) -MMD -MP -c -o $@ $<

# Linking leaves out the DWARF, and keeps the BTF.
$(BUILD)/generated/%.skel.h: $(BUILD)/overlay/capture/bpf/%.bpf.o
	$(call say,GEN)
	@mkdir -p $(@D)
	$(BPFTOOL) gen object $(@:.h=.o) $<
	{ echo '/* NOLINTBEGIN */' && $(BPFTOOL) gen skeleton $(@:.h=.o) name $*_bpf && \
		echo '/* NOLINTEND */'; } >$@

# NAME.c loads NAME.bpf.c. The compiler lists no system header as a dependency, and these are such.
$(BPF_SOURCES:%.bpf.c=$(BUILD)/%.o): $(BUILD)/overlay/capture/bpf/%.o: $(BUILD)/generated/%.skel.h
