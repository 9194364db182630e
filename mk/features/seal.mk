# For the filter that the capture process runs under.
CAPTURE_LIBRARIES += libseccomp
CAPTURE_COMMON_SOURCES += overlay/common/descriptors.c
