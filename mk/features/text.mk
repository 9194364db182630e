# Glyphs for the panel and the timeline. fcft hands them over as pixman images.
LIBRARIES += fcft pixman-1
