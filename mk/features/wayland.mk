# WAYLAND=0 leaves out the layer-shell display; on Wayland the panel then goes through Xwayland.
WAYLAND ?= 1

ifeq ($(WAYLAND),0)
SOURCES := $(filter-out overlay/display/wayland/%,$(SOURCES))
else
SOURCES := $(filter-out overlay/display/no_wayland.c,$(SOURCES))
LIBRARIES += wayland-client

# Asked only within recipes, so that `make setup run` works before the packages exist.
WAYLAND_SCANNER ?= $(shell $(PKG_CONFIG) --variable=wayland_scanner wayland-scanner)
PACKAGED_PROTOCOLS = $(or $(shell $(PKG_CONFIG) --variable=pkgdatadir wayland-protocols), \
	$(error wayland-protocols is missing: run `make setup`, or build with WAYLAND=0))

PROTOCOLS := layer-shell screencopy viewporter xdg-output
xml_of_layer-shell = overlay/display/wayland/layer-shell.xml
xml_of_screencopy = overlay/display/wayland/screencopy.xml
xml_of_viewporter = $(PACKAGED_PROTOCOLS)/stable/viewporter/viewporter.xml
xml_of_xdg-output = $(PACKAGED_PROTOCOLS)/unstable/xdg-output/xdg-output-unstable-v1.xml

PROTOCOL_HEADERS := $(PROTOCOLS:%=$(BUILD)/generated/%.h)
PROTOCOL_OBJECTS := $(PROTOCOLS:%=$(BUILD)/generated/%.o)
GENERATED_HEADERS += $(PROTOCOL_HEADERS)
GENERATED_OBJECTS += $(PROTOCOL_OBJECTS)

$(PROTOCOL_HEADERS): $(BUILD)/generated/%.h: $(wildcard overlay/display/wayland/*.xml)
	$(call say,GEN)
	@mkdir -p $(@D)
	$(WAYLAND_SCANNER) client-header $(xml_of_$*) $@

$(PROTOCOL_OBJECTS): $(BUILD)/generated/%.o: $(BUILD)/generated/%.h
	$(call say,CC)
	$(WAYLAND_SCANNER) private-code $(xml_of_$*) $(@:.o=.c)
	$(CC) $(SOURCE_FLAGS) $(HARDENING) $(CFLAGS) -c -o $@ $(@:.o=.c)
endif
