# For the desktop's scale, which is an X resource.
LIBRARIES += xcb-xrm
