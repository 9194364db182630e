/* sensor_cost SYSFS REFRESHES: at 2 Hz, prints microseconds of CPU and the clients read. */
#include "input/sensors.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int64_t cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

static void count_clients(void *count, const struct record *record)
{
	*(int *)count += strcmp(record->format->name, "memory") == 0;
}

int main(int argc, char **argv)
{
	struct error error = { "usage: sensor_cost SYSFS REFRESHES" };
	struct sensors *sensors =
		argc == 3 ? sensors_open(&(struct sensors_options){ .procfs = "/proc",
								    .sysfs = argv[1] },
					 &error)
			  : NULL;

	if (!sensors)
		errx(EXIT_FAILURE, "%s", error.text);
	for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
		int clients = 0;
		int64_t start_ns = cpu_ns();

		sensors_collect(sensors, monotonic_ns(),
				&(struct record_sink){ count_clients, &clients });
		printf("%lld %d\n", (long long)((cpu_ns() - start_ns) / NS_PER_US), clients);
		if (left > 1)
			nanosleep(&(struct timespec){ .tv_nsec = 500 * NS_PER_MS }, NULL);
	}
	sensors_close(sensors);
	return 0;
}
