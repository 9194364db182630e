#include "nvml_reader.h"

#include "common/attribute.h"

#include <stdlib.h>

enum { PERCENT = SHARE_WHOLE / 100, LONGEST_LIST = 65536 };

const char *const nvidia_engine_names[NVIDIA_ENGINE_COUNT] = { "graphics", "enc", "dec" };

static bool open_device(struct nvml_reader *reader, const struct card *card, struct error *error)
{
	const struct nvml *nvml = &reader->nvml;

	if (!reader->is_loaded && !nvml_load(&reader->nvml, error))
		return false;
	reader->is_loaded = true;

	enum nvml_result result = nvml->init();

	if (result == NVML_OK) {
		result = nvml->device_at(card->device, &reader->device);
		if (result != NVML_OK)
			nvml->shutdown();
	}
	if (result != NVML_OK) {
		reader->device = NULL;
		return error_set(error, "NVML says: %s", nvml->error_string(result));
	}
	if (nvml->name(reader->device, reader->name, sizeof(reader->name)) != NVML_OK)
		reader->name[0] = '\0';
	return true;
}

void nvml_reader_close(struct nvml_reader *reader)
{
	if (reader->device)
		reader->nvml.shutdown();
	free(reader->list);
	*reader = (struct nvml_reader){ .nvml = reader->nvml, .is_loaded = reader->is_loaded };
}

static void read_gauges(const struct nvml_reader *reader, uint32_t kinds,
			struct nvidia_reading *reading)
{
	const struct nvml *nvml = &reader->nvml;
	struct nvml_device *device = reader->device;
	struct gauge_set *gauges = &reading->gauges;
	struct nvml_memory memory = { .version = NVML_MEMORY_VERSION };
	struct nvml_utilization rates;
	enum nvml_result result = nvml->utilization(device, &rates);
	unsigned value;

	if (result == NVML_OK)
		gauge_set_add(gauges, GAUGE_BUSY, nvidia_engine_names[NVIDIA_GRAPHICS],
			      (double)rates.gpu * PERCENT);
	else
		error_set(&reading->failure, "NVML says: %s", nvml->error_string(result));
	if (nvml->memory && nvml->memory(device, &memory) == NVML_OK) {
		gauge_set_add(gauges, GAUGE_VRAM_USED, "", (double)memory.used);
		gauge_set_add(gauges, GAUGE_VRAM_TOTAL, "", (double)memory.total);
	}
	if (nvml->temperature && nvml->temperature(device, NVML_DIE_SENSOR, &value) == NVML_OK)
		gauge_set_add(gauges, GAUGE_TEMPERATURE, "", value * 1e3);
	/* Polling these two is known to make games stutter. */
	if ((kinds & 1U << GAUGE_FREQUENCY) && nvml->clock &&
	    nvml->clock(device, NVML_GRAPHICS_CLOCK, &value) == NVML_OK)
		gauge_set_add(gauges, GAUGE_FREQUENCY, "", value);
	if ((kinds & 1U << GAUGE_POWER) && nvml->power && nvml->power(device, &value) == NVML_OK)
		gauge_set_add(gauges, GAUGE_POWER, "", value * 1e3);
}

/* Room for `count` items, and some more, since a list can grow between two calls. */
static unsigned make_room(struct nvml_reader *reader, unsigned count, size_t item_size)
{
	size_t wanted = (count < LONGEST_LIST ? count : LONGEST_LIST) + 32;

	reader->list = grow_array(reader->list, &reader->list_size, wanted * item_size, 1);
	return (unsigned)(reader->list_size / item_size);
}

static struct nvidia_process *find_process(struct nvidia_reading *reading, unsigned pid)
{
	for (size_t i = 0; i < reading->process_count; i++) {
		if ((unsigned)reading->processes[i].pid == pid)
			return &reading->processes[i];
	}
	return NULL;
}

/* A process with graphics and compute contexts is in both lists, each time with all its memory. */
static void read_processes(struct nvml_reader *reader, nvml_process_list *list,
			   struct nvidia_reading *reading)
{
	enum nvml_result result = NVML_INSUFFICIENT_SIZE;
	unsigned count = 0;

	for (int tries = 0; list && tries < 2 && result == NVML_INSUFFICIENT_SIZE; tries++) {
		count = make_room(reader, count, sizeof(struct nvml_process));
		result = list(reader->device, &count, reader->list);
	}
	for (unsigned i = 0; result == NVML_OK && i < count; i++) {
		const struct nvml_process *process = (const struct nvml_process *)reader->list + i;

		if (!process->pid || process->pid > INT32_MAX ||
		    find_process(reading, process->pid) ||
		    reading->process_count == NVIDIA_PROCESS_LIMIT)
			continue;
		reading->processes[reading->process_count++] = (struct nvidia_process){
			.pid = (int32_t)process->pid,
			.memory_bytes =
				process->used_bytes > INT64_MAX ? -1 : (int64_t)process->used_bytes,
		};
	}
}

/* Some drivers pad the list with samples of no process, or of impossible shares. */
static bool take_sample(struct nvidia_reading *reading, const struct nvml_sample *sample)
{
	struct nvidia_process *process = find_process(reading, sample->pid);

	if (!process || sample->time_us <= process->sampled_at_us || sample->shaders > 100 ||
	    sample->encoder > 100 || sample->decoder > 100)
		return false;
	process->sampled_at_us = sample->time_us;
	process->percent[NVIDIA_GRAPHICS] = sample->shaders;
	process->percent[NVIDIA_ENCODER] = sample->encoder;
	process->percent[NVIDIA_DECODER] = sample->decoder;
	return true;
}

/*
 * An idle process has no sample. Neither has a busy one until the driver's next sample period
 * ends, so an empty list means idle only if the GPU is.
 */
static void read_shares(struct nvml_reader *reader, struct nvidia_reading *reading)
{
	const struct reading *load =
		gauge_set_find(&reading->gauges, GAUGE_BUSY, nvidia_engine_names[NVIDIA_GRAPHICS]);
	unsigned long long after_us = reader->sampled_at_us;
	enum nvml_result result = NVML_INSUFFICIENT_SIZE;
	unsigned count = 0;

	for (int tries = 0; tries < 2 && result == NVML_INSUFFICIENT_SIZE; tries++) {
		count = make_room(reader, count, sizeof(struct nvml_sample));
		result = reader->nvml.samples(reader->device, reader->list, &count, after_us);
	}
	if (result != NVML_OK && result != NVML_NOT_FOUND)
		return;
	for (unsigned i = 0; result == NVML_OK && i < count; i++) {
		const struct nvml_sample *sample = (const struct nvml_sample *)reader->list + i;

		if (sample->time_us > after_us && take_sample(reading, sample) &&
		    sample->time_us > reader->sampled_at_us)
			reader->sampled_at_us = sample->time_us;
	}
	/* The first answer is a mean over all that the driver remembers, and only sets the clock.
	 */
	reading->has_shares =
		reader->has_sampled && (reader->sampled_at_us > after_us || (load && !load->value));
	reader->has_sampled = true;
}

static void add_video_engines(struct nvidia_reading *reading)
{
	for (size_t engine = NVIDIA_ENCODER; engine < NVIDIA_ENGINE_COUNT; engine++) {
		double percent = 0;

		for (size_t i = 0; i < reading->process_count; i++)
			percent += reading->processes[i].percent[engine];
		gauge_set_add(&reading->gauges, GAUGE_BUSY, nvidia_engine_names[engine],
			      percent * PERCENT);
	}
}

void nvml_reader_read(struct nvml_reader *reader, const struct card *card, uint32_t kinds,
		      struct nvidia_reading *reading)
{
	reading->name[0] = reading->failure.text[0] = '\0';
	reading->gauges.count = reading->process_count = 0;
	reading->has_shares = false;
	if (card_is_asleep(card) ||
	    (!reader->device && !open_device(reader, card, &reading->failure)))
		return;
	copy_text(reading->name, sizeof(reading->name), reader->name);
	read_gauges(reader, kinds, reading);
	read_processes(reader, reader->nvml.graphics_processes, reading);
	read_processes(reader, reader->nvml.compute_processes, reading);
	if (reader->nvml.samples)
		read_shares(reader, reading);
	if (reading->has_shares)
		add_video_engines(reading);
}
