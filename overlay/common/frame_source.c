#include "common/frame_source.h"

static const struct frame_source_facts table[FRAME_SOURCE_COUNT + 1] = {
	[FRAME_SOURCE_WAYLAND_CALL] = { "wayland_call", "Wayland calls", 3 },
	[FRAME_SOURCE_X_CALL] = { "x_call", "X Present calls", 3 },
	[FRAME_SOURCE_X_PRESENT] = { "x_present", "X Present", 2 },
	[FRAME_SOURCE_X_DAMAGE] = { "x_damage", "X Damage", 1 },
	[FRAME_SOURCE_MANGOHUD] = { "mangohud", "MangoHud's log", 0 },
	[FRAME_SOURCE_COUNT] = { "unknown", "unknown", 0 },
};

const struct frame_source_facts *frame_source_of(uint32_t source)
{
	return &table[source < FRAME_SOURCE_COUNT ? source : FRAME_SOURCE_COUNT];
}
