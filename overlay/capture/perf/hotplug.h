/*
 * Tells when CPUs may have come or gone. Asking each ring would interrupt every CPU, so that is
 * done only after the kernel announces a CPU, or after a suspend, which takes them down silently.
 */
#ifndef CAPTURE_HOTPLUG_H
#define CAPTURE_HOTPLUG_H

#include "common/base.h"

struct hotplug {
	int fd; /* to poll for reading; -1 where the kernel's announcements cannot be heard */
	int online_fd;
	int64_t suspended_ns, checked_ns;
	bool has_new_gpu; /* set by hotplug_has_news() */
};

void hotplug_init(struct hotplug *hotplug);
void hotplug_finish(struct hotplug *hotplug);

bool hotplug_has_news(struct hotplug *hotplug, bool is_readable);

/* 0 if sysfs does not say. */
size_t hotplug_count_online(const struct hotplug *hotplug);

#endif
