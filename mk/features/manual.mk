# These make a program of their own, which runs during the build: see mk/install.mk.
MANUAL_SOURCES := $(wildcard overlay/cli/manual/*.c)
SOURCES := $(filter-out $(MANUAL_SOURCES),$(SOURCES))
