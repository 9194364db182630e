/* A snapshot as JSON. Scripts depend on every key: add, but never rename. See docs/json.md. */
#include "json.h"

#include "common/frame_source.h"
#include "json_hitches.h"
#include "sort.h"
#include "view/gauge_names.h"
#include "view/verdict_text.h"

#include <stdlib.h>

enum { SIGNIFICANT_DIGITS = 10 };

static void put(json_t *object, const char *key, json_t *value)
{
	json_object_set_new_nocheck(object, key, value ? value : json_null());
}

static void put_figure(json_t *object, const char *key, int64_t figure)
{
	put(object, key, figure < 0 ? NULL : json_integer(figure));
}

static void put_fraction(json_t *object, const char *key, int64_t part, int64_t whole)
{
	put(object, key, part < 0 || whole <= 0 ? NULL : json_real((double)part / (double)whole));
}

static void put_text(json_t *object, const char *key, const char *text)
{
	put(object, key, json_string(text));
}

static void put_text_if_known(json_t *object, const char *key, const char *text)
{
	put(object, key, text[0] ? json_string(text) : NULL);
}

static json_t *put_array(json_t *object, const char *key)
{
	json_t *array = json_array();

	put(object, key, array);
	return array;
}

static json_t *append_object(json_t *array)
{
	json_t *object = json_object();

	json_array_append_new(array, object);
	return object;
}

static void put_label(json_t *object, const struct client_label *label)
{
	put_figure(object, "pid", label->pid);
	put_text(object, "name", label->name);
}

static void put_blame(json_t *object, const struct blame_list *blame)
{
	json_t *array = put_array(object, "behind");

	for (size_t i = 0; i < blame->count; i++) {
		json_t *item = append_object(array);

		put_label(item, &blame->items[i].client);
		put_figure(item, "ns", blame->items[i].ns);
		put_fraction(item, "busy_fraction", blame->items[i].busy_share, SHARE_WHOLE);
	}
}

static void put_client_engines(json_t *object, const struct client_figures *client)
{
	json_t *array = put_array(object, "engines");

	for (size_t i = 0; i < client->engine_count; i++) {
		const struct client_engine_figures *engine = &client->engines[i];
		json_t *item = append_object(array);

		put_text(item, "device", engine->device);
		put_text(item, "name", engine->name);
		put_figure(item, "requests", engine->requests);
		put_figure(item, "busy_ns", engine->busy_ns);
		put_fraction(item, "busy_fraction", engine->busy_share, SHARE_WHOLE);
	}
}

static void put_threads(json_t *object, const struct client_figures *client)
{
	json_t *array = put_array(object, "threads");

	for (size_t i = 0; i < client->thread_count; i++) {
		const struct thread_figures *thread = &client->threads[i];
		json_t *item = append_object(array);

		put_figure(item, "tid", thread->tid);
		put_text(item, "name", thread->name);
		put(item, "helper", json_boolean(thread->is_helper));
		put_figure(item, "requests", thread->requests);
		put_figure(item, "waits", thread->waits);
		put_figure(item, "wait_total_ns", thread->wait_total_ns);
		put_figure(item, "wait_max_ns", thread->wait_max_ns);
		put_figure(item, "blocked_ns", thread->blocked_ns);
	}
}

static json_t *histogram_of(const struct client_figures *client)
{
	json_t *array = json_array();

	for (size_t i = 0; i < WAIT_BUCKET_COUNT; i++) {
		json_t *item = append_object(array);

		put_figure(item, "below_ns",
			   i + 1 < WAIT_BUCKET_COUNT ? wait_bucket_limits_ns[i] : NOT_MEASURED);
		put_figure(item, "waits", client->wait_buckets[i]);
	}
	return array;
}

static void put_waits(json_t *object, const struct client_figures *client)
{
	put_figure(object, "waits", client->waits);
	put_figure(object, "wait_total_ns", client->wait_total_ns);
	put_figure(object, "blocked_ns", client->blocked_ns);
	put_figure(object, "direct_blocked_ns", client->direct_blocked_ns);
	put_figure(object, "display_wait_ns", client->display_wait_ns);
	put(object, "only_helpers_wait", json_boolean(client->only_helpers_wait));
	put_figure(object, "wait_min_ns", client->wait_min_ns);
	put_figure(object, "wait_mean_ns", client->wait_mean_ns);
	put_figure(object, "wait_p50_ns", client->wait_p50_ns);
	put_figure(object, "wait_p99_ns", client->wait_p99_ns);
	put_figure(object, "wait_max_ns", client->wait_max_ns);
	put(object, "wait_histogram", client->waits < 0 ? NULL : histogram_of(client));
	put_figure(object, "waits_discarded", client->waits_discarded);
	put_figure(object, "waits_open", client->waits_open);
	put_figure(object, "polls", client->polls);
	put_figure(object, "stalls", client->stalls);
	put_blame(object, &client->behind);
}

json_t *json_of_client(const struct client_figures *client)
{
	json_t *object = json_object();

	put_label(object, &client->label);
	put_figure(object, "tid", client->tid ? client->tid : NOT_MEASURED);
	put(object, "kernel_thread", json_boolean(client->is_kernel_thread));
	put(object, "exited", json_boolean(client->has_exited));
	put(object, "folded", json_boolean(client->is_folded));
	put_figure(object, "requests", client->requests);
	put_figure(object, "queued_mean_ns", client->queued_mean_ns);
	put_figure(object, "running_mean_ns", client->running_mean_ns);
	put_client_engines(object, client);
	put_waits(object, client);
	put_threads(object, client);
	put_figure(object, "frames", client->frames);
	put_figure(object, "frame_mean_ns", client->frame_mean_ns);
	put_figure(object, "frame_p99_ns", client->frame_p99_ns);
	put_figure(object, "frame_low_ns", client->frame_low_ns);
	put_figure(object, "frame_p50_ns", client->frame_p50_ns);
	put_figure(object, "frame_tenth_low_ns", client->frame_tenth_low_ns);
	put_figure(object, "frame_max_ns", client->frame_max_ns);
	put_text_if_known(object, "frame_source",
			  client->frames > 0 ? frame_source_of(client->frame_source)->key : "");
	put_figure(object, "hitches", client->hitches);
	put(object, "hitch_causes", json_of_hitch_causes(client));
	put(object, "frame_budget", json_of_frame_budget(&client->frame_budget));
	put_figure(object, "memory_bytes", client->memory_bytes);
	return object;
}

static void put_clients(json_t *root, const struct snapshot *snapshot, enum sort_key sort)
{
	json_t *array = put_array(root, "clients");
	size_t *order = sort_clients(snapshot, sort);

	for (size_t i = 0; i < snapshot->client_count; i++)
		json_array_append_new(array, json_of_client(&snapshot->clients[order[i]]));
	free(order);
}

static void put_engines(json_t *root, const struct snapshot *snapshot)
{
	json_t *array = put_array(root, "engines");

	for (size_t i = 0; i < snapshot->engine_count; i++) {
		const struct engine_figures *engine = &snapshot->engines[i];
		json_t *item = append_object(array);

		put_text(item, "device", engine->device);
		put_text(item, "name", engine->name);
		put_figure(item, "requests", engine->requests);
		put_figure(item, "busy_ns", engine->busy_ns);
		put_fraction(item, "busy_fraction", engine->busy_ns, snapshot->rate_duration_ns);
		put_figure(item, "run_mean_ns", engine->run_mean_ns);
		put_figure(item, "queued_mean_ns", engine->queued_mean_ns);
		put_figure(item, "submit_delay_mean_ns", engine->submit_delay_mean_ns);
		put_figure(item, "execute_delay_mean_ns", engine->execute_delay_mean_ns);
		put_figure(item, "complete_delay_mean_ns", engine->complete_delay_mean_ns);
	}
}

static json_t *append_wait(json_t *array, const struct stall *wait)
{
	json_t *item = append_object(array);

	put_label(item, &wait->client);
	put_figure(item, "tid", wait->tid);
	put_text(item, "thread", wait->thread_name);
	put_figure(item, "start_ns", wait->start_ns);
	put_figure(item, "duration_ns", wait->duration_ns);
	return item;
}

static void put_stalls(json_t *root, const struct snapshot *snapshot)
{
	json_t *array = put_array(root, "stalls"), *ongoing = put_array(root, "ongoing_waits");

	for (size_t i = 0; i < snapshot->stall_count; i++) {
		const struct stall *stall = &snapshot->stalls[i];
		json_t *item = append_wait(array, stall);

		put_text(item, "device", stall->device);
		put_text(item, "engine", stall->engine);
		put_blame(item, &stall->behind);
	}
	for (size_t i = 0; i < snapshot->ongoing_wait_count; i++)
		append_wait(ongoing, &snapshot->ongoing_waits[i].so_far);
}

static void put_long_request(json_t *object, const struct long_request *request)
{
	put_label(object, &request->client);
	put_figure(object, "tid", request->tid);
	put_text(object, "thread", request->thread_name);
	put_text(object, "device", request->device);
	put_text(object, "engine", request->engine);
	put_figure(object, "submit_ns", request->submit_ns);
	put_figure(object, "finish_ns", request->finish_ns);
	put_figure(object, "queued_ns", request->queued_ns);
	put_figure(object, "running_ns", request->running_ns);
	put_figure(object, "idle_ns", request->idle_ns);

	json_t *holders = put_array(object, "meanwhile");

	for (size_t i = 0; i < request->holder_count; i++) {
		json_t *item = append_object(holders);

		put_label(item, &request->holders[i].client);
		put_figure(item, "ns", request->holders[i].ns);
		put_figure(item, "longest_ns", request->holders[i].longest_ns);
	}
}

static void put_long_requests(json_t *root, const struct long_request_list *lists)
{
	static const char *const keys[LONGEST_COUNT] = {
		[LONGEST_RUNNING] = "longest_running",
		[LONGEST_QUEUED] = "longest_queued",
	};

	for (size_t measure = 0; measure < LONGEST_COUNT; measure++) {
		json_t *array = put_array(root, keys[measure]);

		for (size_t i = 0; lists && i < lists[measure].count; i++)
			put_long_request(append_object(array), &lists[measure].items[i]);
	}
}

static void put_setup(json_t *root, const struct snapshot *snapshot)
{
	json_t *array = put_array(root, "setup");

	for (size_t i = 0; i < snapshot->setup_count; i++) {
		const struct setup_line *line = &snapshot->setup[i];
		json_t *item = append_object(array);

		put_figure(item, "pid", line->pid ? line->pid : NOT_MEASURED);
		put_text(item, "topic", line->topic);
		put_text(item, "text", line->text);
	}
}

static json_t *gauge_value(enum gauge_kind kind, int64_t value)
{
	int64_t per_unit = gauge_names[kind].per_unit;

	return per_unit == 1 ? json_integer(value) : json_real((double)value / (double)per_unit);
}

static void put_gauge(json_t *object, const struct gauge_figures *gauge)
{
	put_text(object, "name", gauge_names[gauge->kind].key);
	put_text_if_known(object, "engine", gauge->engine);
	put_figure(object, "readings", gauge->readings);
	put(object, "mean", gauge_value(gauge->kind, gauge->value));
	put(object, "min", gauge_value(gauge->kind, gauge->min));
	put(object, "max", gauge_value(gauge->kind, gauge->max));

	json_t *points = put_array(object, "points");
	size_t first =
		gauge->point_count - (size_t)min_i64(gauge->readings, (int64_t)gauge->point_count);

	for (size_t i = first; i < gauge->point_count; i++) {
		json_t *point = append_object(points);

		put_figure(point, "time_ns", gauge->points[i].time_ns);
		put(point, "value", gauge_value(gauge->kind, gauge->points[i].value));
	}
}

/* Each of `kinds` as a key of its own, null if it was not read; then all that were, in detail. */
static void put_gauges(json_t *object, const struct gauge_figures *gauges, size_t count,
		       uint32_t kinds)
{
	for (enum gauge_kind kind = 0; kind < GAUGE_KIND_COUNT; kind++) {
		const struct gauge_figures *gauge = snapshot_gauge(gauges, count, kind, "");

		if (kinds & 1U << kind)
			put(object, gauge_names[kind].key,
			    gauge && gauge->readings ? gauge_value(kind, gauge->value) : NULL);
	}

	json_t *array = put_array(object, "gauges");

	for (size_t i = 0; i < count; i++) {
		if (gauges[i].readings)
			put_gauge(append_object(array), &gauges[i]);
	}
}

static void put_devices(json_t *root, const struct snapshot *snapshot)
{
	const uint32_t machine_kinds = 1U << GAUGE_CPU_LOAD | 1U << GAUGE_PACKAGE_POWER |
				       1U << GAUGE_BUSIEST_CORE | 1U << GAUGE_CPU_FREQUENCY |
				       1U << GAUGE_CPU_TEMPERATURE | 1U << GAUGE_RAM_USED |
				       1U << GAUGE_RAM_TOTAL | 1U << GAUGE_BATTERY_POWER;
	const uint32_t gpu_kinds =
		~(machine_kinds | 1U << GAUGE_ASLEEP | 1U << GAUGE_WAIT | 1U << GAUGE_SEMAPHORE);
	json_t *gpus = put_array(root, "gpus");
	json_t *displays = put_array(root, "displays");
	json_t *outputs = put_array(root, "outputs");
	json_t *machine = json_object();

	for (size_t i = 0; i < snapshot->gpu_count; i++) {
		const struct gpu_figures *gpu = &snapshot->gpus[i];
		json_t *item = append_object(gpus);

		put_text(item, "device", gpu->device);
		put_text_if_known(item, "driver", gpu->driver);
		put_text_if_known(item, "name", gpu->name);
		put(item, "asleep", json_boolean(gpu->is_asleep));
		put_figure(item, "busy_ns", gpu->busy_ns);
		put_gauges(item, gpu->gauges, gpu->gauge_count, gpu_kinds);
	}
	for (size_t i = 0; i < snapshot->output_count; i++) {
		const struct output_figures *output = &snapshot->outputs[i];
		json_t *item = append_object(outputs);

		put_text_if_known(item, "name", output->name);
		put_figure(item, "width", output->width);
		put_figure(item, "height", output->height);
		put(item, "refresh_hz",
		    output->refresh_mhz ? json_real(output->refresh_mhz / 1e3) : NULL);
		put(item, "focused", json_boolean(output->has_focus));
	}
	for (size_t i = 0; i < snapshot->display_count; i++) {
		const struct display_figures *display = &snapshot->displays[i];
		json_t *item = append_object(displays);

		put_figure(item, "crtc", display->crtc);
		put_figure(item, "vblanks", display->vblanks);
		put_figure(item, "period_ns", display->period_ns);
		put_fraction(item, "refresh_hz", NS_PER_S, display->period_ns);
	}
	put_text_if_known(machine, "kernel", snapshot->kernel);
	put_gauges(machine, snapshot->machine_gauges, snapshot->machine_gauge_count, machine_kinds);
	put(root, "machine", machine);
}

static json_t *oa_of(const struct oa_figures *oa)
{
	json_t *object = json_object();

	put_figure(object, "reports", oa->reports);
	put_figure(object, "duration_ns", oa->duration_ns);
	put_fraction(object, "busy_fraction", oa->busy_ns, oa->duration_ns);
	put_figure(object, "gaps", oa->gaps);
	put(object, "frequency_mhz",
	    oa->clocks < 0 || oa->duration_ns <= 0
		    ? NULL
		    : json_real((double)oa->clocks * NS_PER_US / (double)oa->duration_ns));
	put_fraction(object, "eu_active_fraction", oa->eu_active_ns, oa->duration_ns);
	put_fraction(object, "eu_stalled_fraction", oa->eu_stalled_ns, oa->duration_ns);

	json_t *contexts = put_array(object, "contexts");

	for (size_t i = 0; i < oa->context_count; i++) {
		json_t *item = append_object(contexts);

		put_figure(item, "id", oa->contexts[i].id);
		put_figure(item, "busy_ns", oa->contexts[i].busy_ns);
		put_fraction(item, "busy_fraction", oa->contexts[i].busy_ns, oa->duration_ns);
	}
	return object;
}

static json_t *headline_of(const struct snapshot *snapshot)
{
	static const char *const verdicts[] = {
		[VERDICT_NONE] = "",
		[VERDICT_GPU_BOUND] = "gpu_bound",
		[VERDICT_NOT_GPU_BOUND] = "not_gpu_bound",
		[VERDICT_AT_REFRESH_RATE] = "at_refresh_rate",
		[VERDICT_HELD_UP] = "held_up",
	};
	json_t *object = json_object();
	json_t *rival = NULL;

	if (snapshot->verdict.kind == VERDICT_HELD_UP) {
		rival = json_object();
		put_label(rival, &snapshot->verdict.held_up_by);
	}
	put_label(object, &snapshot->headline->label);
	put_text_if_known(object, "verdict", verdicts[snapshot->verdict.kind]);
	put_text_if_known(object, "limit", frame_limit_name(snapshot->verdict.limit));
	put_text_if_known(object, "thread", snapshot->verdict.thread);
	put_text_if_known(object, "no_verdict", verdict_gap_name(snapshot->verdict.gap));
	put_text_if_known(object, "gpu",
			  snapshot->headline_gpu ? snapshot->headline_gpu->device : "");
	put(object, "held_up_by", rival);
	return object;
}

void json_write_line(FILE *out, json_t *root)
{
	json_dumpf(root, out, JSON_COMPACT | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS));
	fputc('\n', out);
	json_decref(root);
}

void output_json(FILE *out, const struct snapshot *snapshot, enum sort_key sort)
{
	json_t *root = json_object();

	put_figure(root, "version", JSON_FORMAT_VERSION);
	put(root, "demo", json_boolean(snapshot->is_demo));
	put_figure(root, "start_ns", snapshot->start_ns);
	put_figure(root, "duration_ns", snapshot->duration_ns);
	put_figure(root, "rate_duration_ns", snapshot->rate_duration_ns);
	put_figure(root, "events", snapshot->events);
	put_figure(root, "lost_events", snapshot->lost_events);
	put_figure(root, "late_events", snapshot->late_events);

	json_t *notes = put_array(root, "notes");

	for (size_t i = 0; i < snapshot->note_count; i++)
		json_array_append_new(notes, json_string(snapshot->notes[i].text));
	put(root, "headline", snapshot->headline ? headline_of(snapshot) : NULL);
	put_clients(root, snapshot, sort);
	put_engines(root, snapshot);
	put(root, "hitches", json_of_hitches(snapshot));
	put_stalls(root, snapshot);
	put_long_requests(root, snapshot->long_requests);
	put_setup(root, snapshot);
	put_devices(root, snapshot);
	put(root, "oa", snapshot->oa.is_measured ? oa_of(&snapshot->oa) : NULL);
	json_write_line(out, root);
}
