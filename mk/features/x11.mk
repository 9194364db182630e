# For the desktop's scale, to hear of compositors that come and go, and for frames without Present.
LIBRARIES += xcb-xrm xcb-xfixes xcb-damage
