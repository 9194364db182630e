# `make` builds both programs and needs no root. The other targets are in mk/.
BUILD ?= build
# Fortifying needs the optimiser, so it goes with it. Some compilers have it on by default.
RELEASE_CFLAGS := -O2 -g -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
CFLAGS ?= $(RELEASE_CFLAGS)
PKG_CONFIG ?= pkg-config

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

# $(call say,VERB) prints a recipe's one short line. V=1 prints its commands instead.
ifneq ($(V),1)
ifeq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
say = @printf '  %-5s %s\n' $(1) $(@:$(BUILD)/%=%)
endif
MAKEFLAGS += --no-print-directory
.SILENT:
endif

LIBRARIES := cairo libdrm libtraceevent libtracecmd libutf8proc libzstd libcap inih jansson \
	xkbcommon xcb xcb-shm xcb-shape xcb-randr xcb-xinput xcb-present xcb-res

# All that the privileged program is made of. No other program links overlay/capture/.
CAPTURE_LIBRARIES := libtraceevent libcap libbpf libseccomp
CAPTURE_SOURCES := $(filter-out %/main.c,$(sort $(shell find overlay/capture -name '*.c')))
CAPTURE_COMMON_SOURCES := $(patsubst %,overlay/common/%.c,attribute base capture_catalog \
	capture_request card descriptors map own_events perf_writer record_format \
	counters/grant_list counters/grants counters/oa_layout counters/oa_live counters/oa_open \
	counters/oa_reader counters/oa_stream counters/pmu_open)

SOURCES := $(filter-out overlay/capture/% overlay/cli/main.c, \
	$(sort $(shell find overlay -name '*.c')))
# Optional parts add to these, and to LIBRARIES, or take their files out of SOURCES.
DEFINES :=
GENERATED_HEADERS :=
GENERATED_OBJECTS :=
TESTS_LEFT_OUT :=
include $(wildcard mk/features/*.mk)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat-security
# Not every distribution's compiler has these by default.
HARDENING := -fPIE -fstack-protector-strong -fstack-clash-protection
LINK_HARDENING := -pie -Wl,-z,relro,-z,now
# Asked once and only when needed, so that `make setup` works before the libraries exist.
LIBRARY_FLAGS = $(eval LIBRARY_FLAGS := \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) $(CAPTURE_LIBRARIES))))$(LIBRARY_FLAGS)
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(DEFINES) -Iinclude -iquote . \
	-isystem $(BUILD)/generated $(LIBRARY_FLAGS) $(WARNINGS) $(CPPFLAGS)
libraries_of = -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(1)) -lm -pthread $(LDLIBS)

# $(call link,LIBRARIES[,FLAGS]) is the whole recipe for a program.
define link
$(call say,LINK)
@mkdir -p $(@D)
$(CC) $(CFLAGS) $(LINK_HARDENING) $(LDFLAGS) $(2) -o $@ $^ $(call libraries_of,$(1))
endef

OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(GENERATED_OBJECTS)
ARCHIVE := $(BUILD)/liboverlay.a
CAPTURE_OBJECTS := $(CAPTURE_SOURCES:%.c=$(BUILD)/%.o)
PROGRAMS := $(BUILD)/gpu-overlay $(BUILD)/gpu-overlay-capture

.PHONY: all clean FORCE
all: $(PROGRAMS)

$(BUILD)/%.o: %.c | $(GENERATED_HEADERS)
	$(call say,CC)
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(HARDENING) $(CFLAGS) -MMD -MP -c -o $@ $<

# Changes only with the list, so that turning a part on or off links again.
$(BUILD)/objects.txt: FORCE
	@mkdir -p $(@D)
	@echo $(OBJECTS) | cmp -s - $@ || echo $(OBJECTS) >$@

$(ARCHIVE): $(OBJECTS) $(BUILD)/objects.txt
	$(call say,AR)
	@rm -f $@
	$(AR) qcs $@ $(OBJECTS)

$(BUILD)/gpu-overlay: $(BUILD)/overlay/cli/main.o $(ARCHIVE)
	$(call link,$(LIBRARIES))

$(BUILD)/gpu-overlay-capture: $(BUILD)/overlay/capture/main.o $(CAPTURE_OBJECTS) \
		$(CAPTURE_COMMON_SOURCES:%.c=$(BUILD)/%.o)
	$(call link,$(CAPTURE_LIBRARIES))

clean:
	rm -rf $(BUILD)

include $(wildcard mk/*.mk)
-include $(shell find $(BUILD)/overlay $(BUILD)/tests -name '*.d' 2>/dev/null)
