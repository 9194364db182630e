#include "input/setup.h"

#include "common/own_events.h"
#include "machine.h"
#include "software.h"

#include <stdlib.h>

/* A flood of short-lived clients costs no more than this for each refresh. */
enum { PENDING_LIMIT = 64 };

/* A game may show a splash screen through OpenGL, and only then load its Vulkan driver. */
#define SECOND_LOOK_NS (10 * NS_PER_S)

struct pending {
	int32_t pid;
	int64_t second_look_ns; /* 0 before the first */
};

struct setup {
	const char *procfs;
	bool has_put_machine;
	struct pending pending[PENDING_LIMIT];
	size_t pending_count;
	struct map versions;
};

struct setup *setup_open(const char *procfs)
{
	struct setup *setup = allocate(1, sizeof(*setup));

	setup->procfs = procfs;
	return setup;
}

void setup_close(struct setup *setup)
{
	for (size_t i = 0; i < setup->versions.capacity; i++)
		free(setup->versions.slots[i].value);
	map_finish(&setup->versions);
	free(setup);
}

void setup_notice_client(struct setup *setup, int32_t pid)
{
	if (setup->pending_count < PENDING_LIMIT)
		setup->pending[setup->pending_count++] = (struct pending){ .pid = pid };
}

static void put(const struct record_sink *sink, int64_t time_ns, int32_t pid, const char *topic,
		struct line line)
{
	if (line.text[0])
		own_event_put(sink, &(struct event){ .kind = EVENT_SETUP,
						     .time_ns = time_ns,
						     .pid = pid,
						     .setup = { topic, line.text } });
}

static void put_client(struct setup *setup, int32_t pid, int64_t time_ns,
		       const struct record_sink *sink)
{
	struct software libraries = software_find(setup->procfs, pid, &setup->versions);

	put(sink, time_ns, pid, "graphics", libraries.graphics);
	put(sink, time_ns, pid, "wine", libraries.wine);
}

void setup_collect(struct setup *setup, int64_t time_ns, const struct record_sink *sink)
{
	if (!setup->has_put_machine) {
		put(sink, time_ns, 0, "cpu", machine_cpu(setup->procfs));
		put(sink, time_ns, 0, "memory", machine_memory(setup->procfs));
		put(sink, time_ns, 0, "distribution", machine_distribution());
		put(sink, time_ns, 0, "desktop", machine_desktop());
		setup->has_put_machine = true;
	}

	size_t kept = 0;

	for (size_t i = 0; i < setup->pending_count; i++) {
		struct pending client = setup->pending[i];
		bool is_first = !client.second_look_ns, is_due = time_ns >= client.second_look_ns;

		if (is_due)
			put_client(setup, client.pid, time_ns, sink);
		if (is_first)
			client.second_look_ns = time_ns + SECOND_LOOK_NS;
		/* Half of the room stays free for first looks. */
		if ((is_first || !is_due) && kept < PENDING_LIMIT / 2)
			setup->pending[kept++] = client;
	}
	setup->pending_count = kept;
}
