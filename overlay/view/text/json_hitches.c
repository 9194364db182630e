#include "json_hitches.h"

#include <stdio.h>

static json_t *json_of_part(const struct hitch_part *part)
{
	json_t *through = json_array();

	for (size_t i = 0; i < part->through_count; i++)
		json_array_append_new(through, json_string(part->through[i]));
	return json_pack("{ss sI si si ss ss ss so}", "cause", cause_name(part->cause), "ns",
			 (json_int_t)part->ns, "pid", part->pid, "tid", part->tid, "process",
			 part->process, "thread", part->thread, "detail", part->detail, "through",
			 through);
}

static json_t *json_of_hitch(const struct hitch *hitch)
{
	json_t *parts = json_array();

	for (size_t i = 0; i < hitch->part_count; i++)
		json_array_append_new(parts, json_of_part(&hitch->parts[i]));
	return json_pack("{si ss sI sI so? sb ss ss so}", "pid", hitch->client.pid, "name",
			 hitch->client.name, "start_ns", (json_int_t)hitch->start_ns, "duration_ns",
			 (json_int_t)hitch->duration_ns, "usual_ns",
			 hitch->usual_ns > 0 ? json_integer(hitch->usual_ns) : NULL, "open",
			 hitch->is_open, "cause", cause_name(hitch->cause), "summary",
			 hitch->summary, "parts", parts);
}

json_t *json_of_hitches(const struct snapshot *snapshot)
{
	json_t *array = json_array();

	for (size_t i = 0; i < snapshot->hitch_count; i++)
		json_array_append_new(array, json_of_hitch(&snapshot->hitches[i]));
	return array;
}

json_t *json_of_hitch_causes(const struct client_figures *client)
{
	json_t *object = client->hitches < 0 ? NULL : json_object();

	for (enum cause cause = 0; object && cause < CAUSE_COUNT; cause++) {
		const struct cause_total *total = &client->hitch_causes[cause];

		json_object_set_new(object, cause_name(cause),
				    json_pack("{sI sI}", "count", (json_int_t)total->count, "ns",
					      (json_int_t)total->ns));
	}
	return object;
}

json_t *json_of_frame_budget(const struct frame_budget *budget)
{
	if (budget->frames <= 0)
		return NULL;

	json_t *object =
		json_pack("{sI sI ss}", "frames", (json_int_t)budget->frames, "frame_ns",
			  (json_int_t)budget->frame_ns, "busiest_thread", budget->busiest_thread);

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		char key[LABEL_SIZE];

		snprintf(key, sizeof(key), "%s_ns", cause_name(cause));
		json_object_set_new(object, key, json_integer(budget->ns[cause]));
	}
	return object;
}
