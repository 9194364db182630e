#include "sensor_rig.h"

#include "analysis/account.h"
#include "stream/decode.h"
#include "unit.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_RENDER_NODE = 190 };

static struct sensor_rig {
	char folder[32];
	int home;
	int64_t time_ns, processes;
	struct sensors *sensors;
	struct decoder *decoder;
	struct account *account;
	struct snapshot *snapshot;
} rig;

static void put_event(void *account, const struct event *event)
{
	account_put(account, event);
}

static void put_record(void *decoder, const struct record *record)
{
	decoder_put(decoder, record);
}

int sensor_rig_begin(void **state)
{
	(void)state;
	rig = (struct sensor_rig){ .folder = "/tmp/sensors-XXXXXX",
				   .home = open(".", O_PATH),
				   .time_ns = 100 * NS_PER_S };
	rig.account = account_create(&(struct account_options){ .keeps_intervals = true });
	rig.decoder = decoder_create((struct event_sink){ put_event, rig.account });
	return !mkdtemp(rig.folder) || chdir(rig.folder) || mkdir("proc", 0755) ||
	       mkdir("sys", 0755);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status;
	(void)kind;
	(void)place;
	return remove(path);
}

void tree_remove(const char *path)
{
	assert_int_equal(nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
}

int sensor_rig_end(void **state)
{
	(void)state;
	sensors_close(rig.sensors);
	snapshot_destroy(rig.snapshot);
	account_destroy(rig.account);
	decoder_destroy(rig.decoder);
	tree_remove(rig.folder);
	return fchdir(rig.home) || close(rig.home);
}

static void make_way(char path[PATH_MAX], const char *format, va_list arguments)
{
	vsnprintf(path, PATH_MAX, format, arguments);
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0755);
	}
}

void tree_write(const char *text, const char *path_format, ...)
{
	char path[PATH_MAX];
	va_list arguments;

	va_start(arguments, path_format);
	make_way(path, path_format, arguments);
	va_end(arguments);

	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fprintf(file, "%s\n", text);
	assert_int_equal(fclose(file), 0);
}

void tree_link(const char *target, const char *path_format, ...)
{
	char path[PATH_MAX];
	va_list arguments;

	va_start(arguments, path_format);
	make_way(path, path_format, arguments);
	va_end(arguments);
	unlink(path);
	assert_int_equal(symlink(target, path), 0);
}

void tree_card(int card, const char *driver, const char *device)
{
	char text[128];

	snprintf(text, sizeof(text), "DRIVER=%s\n%s%s", driver,
		 strchr(device, ':') ? "PCI_SLOT_NAME=" : "OF_NAME=", device);
	tree_write(text, "sys/devices/%s/uevent", device);
	tree_write("active", "sys/devices/%s/power/runtime_status", device);
	tree_write("", "sys/devices/%s/drm/renderD%d/dev", device, FIRST_RENDER_NODE + card);
	snprintf(text, sizeof(text), "../../../%s", device);
	tree_link(text, "sys/devices/%s/drm/card%d/device", device, card);
	snprintf(text, sizeof(text), "../../devices/%s/drm/card%d", device, card);
	tree_link(text, "sys/class/drm/card%d", card);
}

void tree_process(int32_t pid, const char *name)
{
	char text[128];

	snprintf(text, sizeof(text), "%d (%s) S 1 0 0 0 0 0 0 0 0 0 0 0 0 0 20 0 1 0 %lld 0", pid,
		 name, (long long)++rig.processes);
	tree_write(text, "proc/%d/stat", pid);
	tree_link("/dev/null", "proc/%d/fd/0", pid);
}

void tree_descriptor(int32_t pid, int fd, int card, const char *fdinfo_format, ...)
{
	char text[4096];
	va_list arguments;

	va_start(arguments, fdinfo_format);
	vsnprintf(text, sizeof(text), fdinfo_format, arguments);
	va_end(arguments);
	tree_write(text, "proc/%d/fdinfo/%d", pid, fd);
	snprintf(text, sizeof(text), "/dev/dri/renderD%d", FIRST_RENDER_NODE + card);
	tree_link(text, "proc/%d/fd/%d", pid, fd);
}

bool sensor_rig_open(struct sensors_options options, struct error *error)
{
	options.procfs = "proc";
	options.sysfs = "sys";
	sensors_close(rig.sensors);
	rig.sensors = sensors_open(&options, error);
	return rig.sensors != NULL;
}

struct sensors *sensor_rig_sensors(void)
{
	struct error error;

	if (!rig.sensors)
		assert_true(sensor_rig_open((struct sensors_options){ 0 }, &error));
	return rig.sensors;
}

const struct snapshot *refresh(void)
{
	rig.time_ns += NS_PER_S;
	sensors_collect(sensor_rig_sensors(), rig.time_ns,
			&(struct record_sink){ put_record, rig.decoder });
	snapshot_destroy(rig.snapshot);
	rig.snapshot = account_take_interval(rig.account, rig.time_ns + 1);
	return rig.snapshot;
}

const struct snapshot *refresh_total(void)
{
	snapshot_destroy(rig.snapshot);
	rig.snapshot = account_take_total(rig.account);
	return rig.snapshot;
}

int64_t client_share(const struct snapshot *snapshot, int32_t pid, const char *device,
		     const char *engine)
{
	for (size_t i = 0; i < snapshot->client_count; i++) {
		const struct client_figures *client = &snapshot->clients[i];

		for (size_t j = 0; client->label.pid == pid && j < client->engine_count; j++) {
			const struct client_engine_figures *row = &client->engines[j];

			if (strcmp(row->device, device) == 0 && strcmp(row->name, engine) == 0 &&
			    row->busy_ns != NOT_MEASURED)
				return row->busy_share;
		}
	}
	return NOT_MEASURED;
}

int64_t gauge_read(const struct snapshot *snapshot, const char *device, enum gauge_kind kind,
		   const char *engine)
{
	const struct gauge_figures *gauge = NULL;

	if (!device[0])
		gauge = snapshot_gauge(snapshot->machine_gauges, snapshot->machine_gauge_count,
				       kind, engine);
	for (size_t i = 0; i < snapshot->gpu_count; i++) {
		const struct gpu_figures *gpu = &snapshot->gpus[i];

		if (strcmp(gpu->device, device) == 0)
			gauge = snapshot_gauge(gpu->gauges, gpu->gauge_count, kind, engine);
	}
	return gauge && gauge->readings ? gauge->value : NOT_MEASURED;
}

bool some_note_says(const struct snapshot *snapshot, const char *words)
{
	for (size_t i = 0; i < snapshot->note_count; i++) {
		if (strstr(snapshot->notes[i].text, words))
			return true;
	}
	return false;
}
