#include "hotplug.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define SHORTEST_SUSPEND_NS (10 * NS_PER_MS)
#define DEAF_CHECK_PERIOD_NS NS_PER_S

enum { KERNEL_UEVENTS = 1 };

/* How long the machine has slept since it booted, or a little less. */
static int64_t suspended_ns(void)
{
	struct timespec boot;

	clock_gettime(CLOCK_BOOTTIME, &boot);
	return boot.tv_sec * NS_PER_S + boot.tv_nsec - monotonic_ns();
}

void hotplug_init(struct hotplug *hotplug)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };

	hotplug->fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			     NETLINK_KOBJECT_UEVENT);
	if (hotplug->fd >= 0 && bind(hotplug->fd, (void *)&address, sizeof(address)) != 0) {
		close(hotplug->fd);
		hotplug->fd = -1;
	}
	hotplug->online_fd = open("/sys/devices/system/cpu/online", O_RDONLY | O_CLOEXEC);
	hotplug->suspended_ns = suspended_ns();
	hotplug->checked_ns = monotonic_ns();
}

void hotplug_finish(struct hotplug *hotplug)
{
	if (hotplug->fd >= 0)
		close(hotplug->fd);
	if (hotplug->online_fd >= 0)
		close(hotplug->online_fd);
	hotplug->fd = hotplug->online_fd = -1;
}

/* The file holds a list such as "0-3,6". */
size_t hotplug_count_online(const struct hotplug *hotplug)
{
	char list[4096] = "", *at = list;
	size_t count = 0;

	if (pread(hotplug->online_fd, list, sizeof(list) - 1, 0) <= 0)
		return 0;
	do {
		unsigned long first = strtoul(at, &at, 10);

		count += *at == '-' ? strtoul(at + 1, &at, 10) - first + 1 : 1;
	} while (*at++ == ',');
	return count;
}

/*
 * A message is only a hint to look, so it does not matter who sent it. It starts with its action
 * and the device's path. A render node comes after its driver's tracepoints and BTF.
 */
static bool hears_of_cpu(struct hotplug *hotplug)
{
	char message[512] = "";
	bool has_heard = false;

	while (recv(hotplug->fd, message, sizeof(message) - 1, 0) >= 0) {
		has_heard |= strstr(message, "@/devices/system/cpu/") != NULL;
		hotplug->has_new_gpu |= strncmp(message, "add@", strlen("add@")) == 0 &&
					strstr(message, "/drm/renderD");
	}
	return has_heard || errno == ENOBUFS;
}

bool hotplug_has_news(struct hotplug *hotplug, bool is_readable)
{
	int64_t slept_ns = suspended_ns(), now_ns = monotonic_ns();
	bool has_news = slept_ns > hotplug->suspended_ns + SHORTEST_SUSPEND_NS;

	hotplug->suspended_ns = max_i64(hotplug->suspended_ns, slept_ns);
	if (is_readable)
		has_news |= hears_of_cpu(hotplug);
	if (hotplug->fd < 0 && now_ns - hotplug->checked_ns >= DEAF_CHECK_PERIOD_NS) {
		hotplug->checked_ns = now_ns;
		has_news = true;
	}
	return has_news;
}
