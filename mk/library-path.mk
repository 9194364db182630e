# `run` is started with the game's LD_LIBRARY_PATH, which can hold old copies of our libraries, as
# Steam's runtime does. The loader searches DT_RPATH before it, for indirect libraries too, whereas
# it searches DT_RUNPATH after it. Packagers may set OWN_LIBRARY_PATH themselves.
LIBC_FOLDER = $(realpath $(dir $(shell $(CC) -print-file-name=libc.so.6)))
OWN_LIBRARY_PATH ?= $(filter-out $(LIBC_FOLDER),$(sort $(realpath \
	$(shell $(PKG_CONFIG) --variable=libdir $(LIBRARIES))))) $(LIBC_FOLDER)

$(BUILD)/gpu-overlay: private override LDFLAGS += -Wl,--disable-new-dtags \
	$(foreach folder,$(OWN_LIBRARY_PATH),-Xlinker -rpath=$(folder))

# A library that has a DT_RUNPATH, as Debian's libtracecmd has, ignores ours. So we need its own
# libraries directly.
$(BUILD)/gpu-overlay: private override LDFLAGS += -Wl,--push-state,--no-as-needed \
	$(shell $(PKG_CONFIG) --libs libtracecmd) -Wl,--pop-state
