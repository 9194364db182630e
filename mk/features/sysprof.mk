# SYSPROF=0 leaves out `export --to sysprof`, and with it the need for libsysprof-capture.
SYSPROF ?= 1

ifeq ($(SYSPROF),0)
SOURCES := $(filter-out overlay/view/export/sysprof.c,$(SOURCES))
TESTS_LEFT_OUT += tests/tools/dump_sysprof.c tests/program/export_sysprof.sh
else
SOURCES := $(filter-out overlay/view/export/no_sysprof.c,$(SOURCES))
LIBRARIES += sysprof-capture-4
endif
