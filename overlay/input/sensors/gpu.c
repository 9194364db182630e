#include "gpu.h"

#include "common/attribute.h"
#include "common/grant_list.h"
#include "common/own_events.h"
#include "common/pmu_open.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define IDLE_BEFORE_REST_NS (5 * NS_PER_S)
/* Something else keeps it awake if a rest was in vain, so the next can wait. */
#define IDLE_AFTER_VAIN_REST_NS (60 * NS_PER_S)
#define REST_MARGIN_NS (3 * NS_PER_S)

/* NVIDIA's driver keeps idle timers of its own, which sysfs does not show. */
#define NVIDIA_REST_NS (20 * NS_PER_S)

enum { RAVEN_ID = 0x15dd, PICASSO_ID = 0x15d8 };
enum { USUAL_AUTOSUSPEND_MS = 5000, LONGEST_AUTOSUSPEND_MS = 30000 };

void gpu_init(struct gpu *gpu, const struct card *card, int sysfs, struct sensor_grants *grants)
{
	char pmu[SENSOR_GRANT_NAME_SIZE];

	*gpu = (struct gpu){ .card = card,
			     .name = gpu_name_of(card),
			     .nvidia = nvidia_create(card),
			     .sysfs = sysfs };
	if (pmu_of_card(sysfs, card, pmu)) {
		int cause;

		if (!grants_find(grants, pmu))
			pmu_open_card(sysfs, card, grants);
		gpu->pmu = pmu_gauges_take(sysfs, pmu, grants, &cause);
		gpu->pmu_failure = gpu->pmu ? 0 : cause;
	}
	file_gauges_of_card(&gpu->files, card);
	gpu->kinds = pmu_gauges_kinds(gpu->pmu) | file_gauges_kinds(&gpu->files);
}

void gpu_finish(struct gpu *gpu)
{
	nvidia_destroy(gpu->nvidia);
	pmu_gauges_destroy(gpu->pmu);
	file_gauges_finish(&gpu->files);
	kept_file_close(&gpu->power_status);
}

static void put_note(const struct gpu *gpu, const char *subject, const char *text, int64_t time_ns,
		     const struct record_sink *sink)
{
	char note[OWN_STRING_LIMIT] = "";

	if (text[0])
		snprintf(note, sizeof(note), "%s (%s): %s", gpu->card->node, gpu->name.driver,
			 text);
	own_note_put(sink, time_ns, path_of("%s-%s", gpu->card->node, subject).text, NULL, note);
}

static void explain_missing(const struct gpu *gpu, int64_t time_ns, const struct record_sink *sink)
{
	static const char *const names[GAUGE_KIND_COUNT] = { [GAUGE_FREQUENCY] = "frequency",
							     [GAUGE_POWER] = "power",
							     [GAUGE_TEMPERATURE] = "temperature" };
	struct attribute_path list = { "" };

	for (size_t kind = 0; kind < GAUGE_KIND_COUNT; kind++) {
		if (names[kind] && !(gpu->kinds & 1U << kind))
			list = path_of("%s%s%s", list.text, list.text[0] ? ", " : "", names[kind]);
	}
	if (list.text[0])
		put_note(
			gpu, "sensors",
			path_of("%s n/a: sysfs has no such file that this user can read", list.text)
				.text,
			time_ns, sink);
}

static struct attribute_path pmu_remark(const struct gpu *gpu)
{
	switch (gpu->pmu_failure) {
	case 0:
		if (gpu->pmu && strcmp(gpu->card->driver, "xe") == 0)
			return path_of("the driver keeps the GPU out of RC6 while its counters are "
				       "open, so RC6 reads lower than without the overlay");
		return path_of("%s", "");
	case EAGAIN:
		return path_of("its counters stay closed, since they would keep it from sleeping");
	case EACCES:
	case EPERM:
		return path_of("its own engine counters are n/a without privilege: run with sudo, "
			       "or see `gpu-overlay doctor`");
	default:
		return path_of("its own engine counters are n/a: perf_event_open: %s",
			       strerror(gpu->pmu_failure));
	}
}

static void put_identity(const struct gpu *gpu, int64_t time_ns, const struct record_sink *sink)
{
	own_event_put(sink, &(struct event){ .kind = EVENT_GPU,
					     .time_ns = time_ns,
					     .gpu = { gpu->card->number, gpu->is_chosen,
						      gpu->card->device, gpu->name.driver,
						      gpu->name.model } });
}

void gpu_describe(const struct gpu *gpu, int64_t time_ns, const struct record_sink *sink)
{
	struct attribute_path remark = pmu_remark(gpu);

	put_identity(gpu, time_ns, sink);
	if (!gpu->nvidia)
		explain_missing(gpu, time_ns, sink);
	if (remark.text[0])
		put_note(gpu, "pmu", remark.text, time_ns, sink);
}

static int64_t rest_length_ns(const struct card *card)
{
	int64_t delay_ms;

	if (!attribute_number(card->folder, "device/power/autosuspend_delay_ms", &delay_ms))
		delay_ms = USUAL_AUTOSUSPEND_MS;
	return min_i64(max_i64(delay_ms, 0), LONGEST_AUTOSUSPEND_MS) * NS_PER_MS + REST_MARGIN_NS;
}

static enum gpu_state next_state(struct gpu *gpu, int64_t time_ns)
{
	char status[32];

	kept_file_text(&gpu->power_status, gpu->card->folder, CARD_POWER_STATUS, status,
		       sizeof(status));
	if (power_status_is_asleep(status)) {
		gpu_end_rest(gpu);
		return GPU_ASLEEP;
	}
	if (!gpu->rest_from_ns)
		gpu->rest_from_ns = time_ns + IDLE_BEFORE_REST_NS;
	if (time_ns >= gpu->rest_from_ns) {
		if (card_may_sleep(gpu->card))
			gpu->rest_until_ns = time_ns + (gpu->nvidia ? NVIDIA_REST_NS
								    : rest_length_ns(gpu->card));
		gpu->rest_from_ns = max_i64(gpu->rest_until_ns, time_ns) + IDLE_AFTER_VAIN_REST_NS;
	}
	return time_ns < gpu->rest_until_ns ? GPU_RESTING : GPU_AWAKE;
}

void gpu_end_rest(struct gpu *gpu)
{
	gpu->rest_from_ns = 0;
	gpu->rest_until_ns = 0;
}

static void read_nvidia(struct gpu *gpu, uint32_t shown_kinds, int64_t time_ns)
{
	gpu->nvidia_reading = NULL;
	if (gpu->state == GPU_AWAKE)
		gpu->nvidia_reading = nvidia_poll(gpu->nvidia, shown_kinds, time_ns);
	else
		nvidia_release(gpu->nvidia);
	for (size_t i = 0; gpu->nvidia_reading && i < gpu->nvidia_reading->gauges.count; i++) {
		const struct reading *reading = &gpu->nvidia_reading->gauges.items[i];

		gauge_set_add(&gpu->readings, reading->kind, reading->engine,
			      (double)reading->value);
	}
}

/*
 * On Raven and Picasso, gpu_busy_percent can be stuck at 100. A full load shows in the clients'
 * fdinfo too, unless it is a ROCm job's, and those processes are listed by KFD.
 */
static void drop_stuck_load(struct gpu *gpu)
{
	struct reading *load = gauge_set_find(&gpu->readings, GAUGE_BUSY, "");
	char pid[LABEL_SIZE];
	bool has_rocm_job = false;

	if (!load || load->value < SHARE_WHOLE ||
	    (gpu->card->product_id != RAVEN_ID && gpu->card->product_id != PICASSO_ID))
		return;
	for (char digit[2] = "1"; digit[0] <= '9' && !has_rocm_job; digit[0]++)
		has_rocm_job =
			folder_first(gpu->sysfs, "class/kfd/kfd/proc", digit, pid, sizeof(pid));
	if (!has_rocm_job)
		*load = gpu->readings.items[--gpu->readings.count];
}

void gpu_read(struct gpu *gpu, uint32_t shown_kinds, int64_t time_ns)
{
	gpu->state = next_state(gpu, time_ns);
	gpu->readings.count = 0;
	gpu->client_sums.count = 0;
	gauge_set_add(&gpu->readings, GAUGE_ASLEEP, "", gpu->state == GPU_ASLEEP);
	/* An open PMU neither wakes the GPU nor delays its sleep. */
	if (gpu->state != GPU_ASLEEP)
		pmu_gauges_read(gpu->pmu, &gpu->readings);
	if (gpu->state == GPU_AWAKE)
		file_gauges_read(&gpu->files, time_ns, &gpu->readings);
	if (gpu->nvidia)
		read_nvidia(gpu, shown_kinds, time_ns);
	drop_stuck_load(gpu);
}

void gpu_add_client_part(struct gpu *gpu, enum gauge_kind kind, const char *engine, double part)
{
	struct reading *sum = gauge_set_find(&gpu->client_sums, kind, engine);

	if (sum)
		sum->value = add_saturating(sum->value, llround(fmin(part, 0x1p61)));
	else
		gauge_set_add(&gpu->client_sums, kind, engine, part);
}

void gpu_saw_fdinfo(struct gpu *gpu, bool has_engine_times)
{
	gpu->has_seen_fdinfo = true;
	gpu->has_seen_engine_times |= has_engine_times;
}

/* The note goes again if they turn up, as amdgpu's do with a client's first job. */
static void explain_no_times(struct gpu *gpu, int64_t time_ns, const struct record_sink *sink)
{
	bool lacks_times = gpu->has_seen_fdinfo && !gpu->has_seen_engine_times;

	if (lacks_times != gpu->has_explained_no_times)
		put_note(gpu, "times",
			 lacks_times ? "its clients' busy time is n/a: their fdinfo gives none"
				     : "",
			 time_ns, sink);
	gpu->has_explained_no_times = lacks_times;
}

/* Returns whether any was needed. */
static bool fill_in_from_clients(struct gpu *gpu)
{
	uint32_t counted = pmu_gauges_kinds(gpu->pmu);
	size_t before = gpu->readings.count;

	for (size_t i = 0; i < gpu->client_sums.count; i++) {
		const struct reading *sum = &gpu->client_sums.items[i];

		if (!((sum->engine[0] ? counted : gpu->kinds) & 1U << sum->kind))
			gauge_set_add(&gpu->readings, sum->kind, sum->engine, (double)sum->value);
	}
	return gpu->readings.count > before;
}

/* -1 if unknown. */
static int64_t highest_busy_share(const struct gauge_set *readings)
{
	int64_t highest = -1;

	for (size_t i = 0; i < readings->count; i++) {
		if (readings->items[i].kind == GAUGE_BUSY)
			highest = max_i64(highest, readings->items[i].value);
	}
	return highest;
}

static void put_nvidia_facts(struct gpu *gpu, int64_t time_ns, const struct record_sink *sink)
{
	const struct nvidia_reading *reading = gpu->nvidia_reading;
	bool has_failed = reading->failure.text[0] != '\0';

	if (reading->name[0] && strcmp(reading->name, gpu->name.model) != 0) {
		copy_text(gpu->name.model, sizeof(gpu->name.model), reading->name);
		put_identity(gpu, time_ns, sink);
	}
	if (has_failed != gpu->has_explained_nvml)
		put_note(gpu, "nvml",
			 has_failed ? path_of("its load is n/a: %s", reading->failure.text).text
				    : "",
			 time_ns, sink);
	gpu->has_explained_nvml = has_failed;
}

void gpu_put(struct gpu *gpu, int64_t time_ns, const struct record_sink *sink)
{
	if (gpu->nvidia_reading)
		put_nvidia_facts(gpu, time_ns, sink);
	explain_no_times(gpu, time_ns, sink);
	if (fill_in_from_clients(gpu) && !gpu->has_explained_sums) {
		put_note(gpu, "sums",
			 gpu->kinds & 1U << GAUGE_VRAM_USED
				 ? "engine load is a sum over the processes that this user may see"
				 : "engine load and VRAM in use are sums over the processes that "
				   "this user may see, in which a shared buffer counts for each",
			 time_ns, sink);
		gpu->has_explained_sums = true;
	}

	if (highest_busy_share(&gpu->readings) > 0)
		gpu_end_rest(gpu);
	gauge_set_put(&gpu->readings, gpu->card->device, time_ns, sink);
}
