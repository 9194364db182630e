# For the desktop's scale, which is an X resource, and to hear of compositors that come and go.
LIBRARIES += xcb-xrm xcb-xfixes
