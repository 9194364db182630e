#include "input/sensors.h"

#include "common/attribute.h"
#include "common/grant_list.h"
#include "common/own_events.h"
#include "common/pmu_open.h"
#include "drm_clients.h"
#include "host_gauges.h"
#include "live_oa.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

struct sensors {
	int procfs, sysfs;
	char *sysfs_path;
	bool has_described;
	uint32_t shown_kinds;
	struct cards cards;
	struct gpus gpus;
	struct drm_clients *clients;
	struct live_oa *oa; /* NULL without --oa */

	struct host_gauges host;
	struct pmu_gauges *rapl;
	int rapl_failure;
	struct file_gauges rapl_files;
	struct gpu *rapl_gpu; /* the one whose power RAPL measures, or NULL */
};

static void open_rapl(struct sensors *sensors, struct sensor_grants *grants)
{
	if (!grants_find(grants, RAPL_PMU))
		pmu_open_rapl(sensors->sysfs, grants);
	sensors->rapl = pmu_gauges_take(sensors->sysfs, RAPL_PMU, grants, &sensors->rapl_failure);
	file_gauges_of_machine(&sensors->rapl_files, sensors->sysfs);

	uint32_t kinds = pmu_gauges_kinds(sensors->rapl) | file_gauges_kinds(&sensors->rapl_files);

	if (kinds)
		sensors->rapl_failure = 0;
	for (size_t i = 0; i < sensors->gpus.count; i++) {
		struct gpu *gpu = &sensors->gpus.items[i];

		if (card_is_integrated_intel(gpu->card)) {
			sensors->rapl_gpu = gpu;
			gpu->kinds |= kinds & 1U << GAUGE_POWER;
		}
	}
}

static void open_gpus(struct sensors *sensors, struct sensor_grants *grants)
{
	cards_find(&sensors->cards, sensors->sysfs);
	if (!sensors->cards.count)
		return;
	sensors->gpus.count = sensors->cards.count;
	sensors->gpus.items = allocate(sensors->gpus.count, sizeof(struct gpu));
	for (size_t i = 0; i < sensors->gpus.count; i++)
		gpu_init(&sensors->gpus.items[i], &sensors->cards.items[i], sensors->sysfs, grants);
	open_rapl(sensors, grants);
}

struct sensors *sensors_open(const struct sensors_options *options, struct error *error)
{
	struct sensors *sensors = allocate(1, sizeof(*sensors));
	struct sensor_grants none = { 0 }, *grants = options->grants ? options->grants : &none;

	sensors->procfs = folder_open(AT_FDCWD, options->procfs);
	sensors->sysfs = folder_open(AT_FDCWD, options->sysfs);
	sensors->sysfs_path = duplicate_text(options->sysfs);
	host_gauges_init(&sensors->host, sensors->procfs, sensors->sysfs);
	open_gpus(sensors, grants);
	sensors->clients = drm_clients_create(sensors->procfs, options->procfs, &sensors->gpus);
	if (options->gpu && !gpus_choose(&sensors->gpus, options->gpu, error)) {
		sensors_close(sensors);
		sensors = NULL;
	} else if (options->reads_oa) {
		sensors->oa = live_oa_open(&sensors->gpus, grants);
	}
	sensor_grants_close(grants);
	return sensors;
}

void sensors_close(struct sensors *sensors)
{
	if (!sensors)
		return;
	live_oa_close(sensors->oa);
	drm_clients_destroy(sensors->clients);
	host_gauges_finish(&sensors->host);
	pmu_gauges_destroy(sensors->rapl);
	file_gauges_finish(&sensors->rapl_files);
	for (size_t i = 0; i < sensors->gpus.count; i++)
		gpu_finish(&sensors->gpus.items[i]);
	free(sensors->gpus.items);
	cards_finish(&sensors->cards);
	free(sensors->sysfs_path);
	folder_close(sensors->sysfs);
	folder_close(sensors->procfs);
	free(sensors);
}

void sensors_notice_client(struct sensors *sensors, int32_t pid)
{
	/* No scan would show that it has opened an NVIDIA GPU, whose nodes are not DRM's. */
	if (drm_clients_notice(sensors->clients, pid)) {
		for (size_t i = 0; i < sensors->gpus.count; i++) {
			if (sensors->gpus.items[i].nvidia)
				gpu_end_rest(&sensors->gpus.items[i]);
		}
	}
}

void sensors_set_shown(struct sensors *sensors, uint32_t kinds)
{
	sensors->shown_kinds = kinds;
}

static void describe(const struct sensors *sensors, int64_t time_ns, const struct record_sink *sink)
{
	for (size_t i = 0; i < sensors->gpus.count; i++)
		gpu_describe(&sensors->gpus.items[i], time_ns, sink);
	if (!sensors->gpus.count)
		own_note_put(sink, time_ns, "gpus", NULL,
			     path_of("GPU gauges are n/a: %s/class/drm lists no GPU",
				     sensors->sysfs_path)
				     .text);
	if (sensors->rapl_failure == EACCES || sensors->rapl_failure == EPERM)
		own_note_put(sink, time_ns, "rapl", NULL,
			     "the power of the processor, and of a GPU inside it, is n/a without "
			     "privilege: run with sudo, or see `gpu-overlay doctor`");
	if (sensors->procfs < 0)
		own_note_put(sink, time_ns, "procfs", NULL,
			     "busy time, memory and CPU load are n/a: procfs cannot be opened; "
			     "check --procfs");
}

static void collect_machine(struct sensors *sensors, int64_t time_ns,
			    const struct record_sink *sink)
{
	struct gauge_set readings = { .count = 0 };

	host_gauges_read(&sensors->host, sensors->shown_kinds, time_ns, &readings);
	pmu_gauges_read(sensors->rapl, &readings);
	file_gauges_read(&sensors->rapl_files, time_ns, &readings);

	struct reading *gpu_power = gauge_set_find(&readings, GAUGE_POWER, "");

	if (gpu_power) {
		if (sensors->rapl_gpu)
			gauge_set_add(&sensors->rapl_gpu->readings, GAUGE_POWER, "",
				      (double)gpu_power->value);
		*gpu_power = readings.items[--readings.count];
	}
	gauge_set_put(&readings, "", time_ns, sink);
}

void sensors_collect(struct sensors *sensors, int64_t time_ns, const struct record_sink *sink)
{
	if (!sensors->has_described)
		describe(sensors, time_ns, sink);
	sensors->has_described = true;
	for (size_t i = 0; i < sensors->gpus.count; i++)
		gpu_read(&sensors->gpus.items[i], sensors->shown_kinds, time_ns);
	collect_machine(sensors, time_ns, sink);
	drm_clients_collect(sensors->clients, time_ns, sink);
	for (size_t i = 0; i < sensors->gpus.count; i++)
		gpu_put(&sensors->gpus.items[i], time_ns, sink);
	if (sensors->oa)
		live_oa_collect(sensors->oa, time_ns, sink);
}
