SOURCES := $(filter-out overlay/input/outputs/$(if $(filter 0,$(WAYLAND)),wayland_modes,no_wayland).c,$(SOURCES))
