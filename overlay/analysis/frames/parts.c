#include "parts.h"

#include "causes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *part_culprit(const struct part *part, int32_t game_pid)
{
	if (!part->is_named || part->cause == CAUSE_GPU || part->cause == CAUSE_UNKNOWN)
		return part->detail;
	return part->step->pid == game_pid ? part->step->thread : part->step->process;
}

/*
 * Culprits are told apart by name. So a pool of workers is one culprit, and so are the hundred
 * compilers of a build.
 */
static void add(struct parts *parts, int32_t game_pid, struct part part)
{
	if (part.ns <= 0)
		return;
	part.step_ns = part.ns;
	for (size_t i = 0; i < parts->count; i++) {
		struct part *known = &parts->items[i];

		if (known->cause != part.cause || known->is_named != part.is_named ||
		    (known->step->pid == game_pid) != (part.step->pid == game_pid) ||
		    strcmp(part_culprit(known, game_pid), part_culprit(&part, game_pid)) != 0)
			continue;
		part.ns += known->ns;
		if (known->step_ns >= part.step_ns)
			known->ns = part.ns;
		else
			*known = part;
		return;
	}
	parts->items[parts->count++] = part;
}

static struct part part_of(enum cause cause, int64_t ns, const struct step *step,
			   const char *detail)
{
	struct part part = { .cause = cause, .ns = ns, .step = step, .is_named = true };

	snprintf(part.detail, sizeof(part.detail), "%s", detail);
	return part;
}

static int64_t by_samples(int64_t ns, int64_t samples, const struct step *step)
{
	if (samples >= step->samples)
		return samples ? ns : 0;
	return (int64_t)((double)ns * (double)samples / (double)step->samples);
}

/* Divides a step's running time as its samples are divided. Returns the cause with most. */
static enum cause add_running(struct parts *parts, int32_t game_pid, const struct step *step,
			      int64_t ns)
{
	const struct {
		enum cause cause;
		int64_t ns;
		const char *detail;
	} shares[RUNNING_SHARES] = {
		{ CAUSE_MEMORY, by_samples(ns, step->reclaim_samples, step), "" },
		{ CAUSE_DISK, by_samples(ns, step->read_samples, step), "" },
		{ CAUSE_DISK, by_samples(ns, step->write_samples, step),
		  detail_of_state(PATH_WRITE_WAIT) },
		{ CAUSE_SHADER,
		  is_compiler_thread(step->thread) ? ns
						   : by_samples(ns, step->compiler_samples, step),
		  step->top_compiler.name },
		{ step->pid == game_pid ? CAUSE_CPU : CAUSE_OTHER_PROCESS, ns,
		  step->top_library.name },
	};
	enum cause leading = CAUSE_CPU;
	int64_t most_ns = 0;

	/* Each takes its share of what is left, so the last takes the rest. */
	for (size_t i = 0; i < RUNNING_SHARES; i++) {
		int64_t taken_ns = min_i64(shares[i].ns, ns);

		add(parts, game_pid, part_of(shares[i].cause, taken_ns, step, shares[i].detail));
		ns -= taken_ns;
		if (taken_ns >= most_ns) {
			most_ns = taken_ns;
			leading = shares[i].cause;
		}
	}
	return leading;
}

static bool may_be_gpu_wait(enum path_state state)
{
	/*
	 * i915 waits for its requests in io_schedule(), a wait with a timeout ends by a timer, and
	 * one for a free buffer by the compositor.
	 */
	return state == PATH_FENCE || state == PATH_INTERRUPT || state == PATH_NOT_WOKEN ||
	       state == PATH_TIMER || state == PATH_POLLING || state == PATH_IO_WAIT ||
	       state == PATH_WRITE_WAIT || state == PATH_KERNEL_WAIT || state == PATH_DISPLAY;
}

static struct part part_of_wait(const struct step *step, const struct slice *slice,
				struct gpu_oracle gpu, bool is_hitch)
{
	struct gpu_answer answer = { 0 };

	if (may_be_gpu_wait(slice->state) && gpu.ask(gpu.context, step, slice, &answer))
		return part_of(answer.cause, slice->duration_ns, step, answer.behind);
	/* Many frame limiters sleep a millisecond at a time. */
	if (slice->state == PATH_POLLING && !is_hitch)
		return part_of(CAUSE_SLEEP, slice->duration_ns, step, "");

	struct part part = part_of(cause_of_state(slice->state), slice->duration_ns, step,
				   detail_of_state(slice->state));

	part.is_named = slice->state != PATH_READY && slice->state != PATH_THROTTLED;
	return part;
}

/* The display cannot show a frame that the GPU has not finished, so that time is the GPU's. */
static struct part late_gpu_work_in(const struct part *wait, const struct slice *slice,
				    struct gpu_oracle gpu, int64_t excess_ns)
{
	struct gpu_answer answer = { 0 };
	int64_t ns = 0;

	if (wait->cause == CAUSE_DISPLAY && excess_ns > 0 && excess_ns < slice->duration_ns)
		ns = gpu.ask_if_late(gpu.context, wait->step, slice,
				     slice->start_ns + slice->duration_ns - excess_ns, &answer);
	return part_of(CAUSE_GPU, ns, wait->step, answer.behind);
}

void parts_of_path(const struct path *path, struct gpu_oracle gpu, int64_t excess_ns,
		   struct parts *parts)
{
	int64_t running_ns[PATH_STEP_LIMIT] = { 0 };
	enum cause running_causes[PATH_STEP_LIMIT] = { 0 };

	parts->count = 0;
	for (size_t i = 0; i < path->slice_count; i++) {
		const struct slice *slice = &path->slices[i];

		if (slice->state == PATH_RUNNING) {
			running_ns[slice->step] += slice->duration_ns;
			continue;
		}

		struct part part =
			part_of_wait(&path->steps[slice->step], slice, gpu, excess_ns > 0);
		struct part late = late_gpu_work_in(&part, slice, gpu, excess_ns);

		part.ns -= late.ns;
		parts->slice_causes[i] = late.ns > part.ns ? late.cause : part.cause;
		add(parts, path->pid, late);
		add(parts, path->pid, part);
	}
	for (size_t i = 0; i < path->step_count; i++) {
		if (running_ns[i])
			running_causes[i] =
				add_running(parts, path->pid, &path->steps[i], running_ns[i]);
	}
	for (size_t i = 0; i < path->slice_count; i++) {
		if (path->slices[i].state == PATH_RUNNING)
			parts->slice_causes[i] = running_causes[path->slices[i].step];
	}
}

/* `last` and the steps above it, the presenting thread first. */
static void list_through(const struct path *path, int32_t last, struct hitch_part *part)
{
	enum { KEPT_AT_TOP = 2 };
	size_t depth = 0;

	for (int32_t at = last; at != PATH_NO_PARENT; at = path->steps[at].parent)
		depth++;
	part->through_count = depth < THROUGH_LIMIT ? depth : THROUGH_LIMIT;

	size_t left_out = depth - part->through_count;

	for (int32_t at = last; depth--; at = path->steps[at].parent) {
		const char *name =
			path->steps[at].thread[0] ? path->steps[at].thread : "(another program)";

		if (depth < KEPT_AT_TOP || !left_out)
			snprintf(part->through[depth], THREAD_NAME_SIZE, "%s", name);
		else if (depth > KEPT_AT_TOP + left_out)
			snprintf(part->through[depth - left_out], THREAD_NAME_SIZE, "%s", name);
		else
			snprintf(part->through[KEPT_AT_TOP], THREAD_NAME_SIZE, "…");
	}
}

static struct hitch_part described(const struct path *path, const struct part *part)
{
	const struct step *step = part->step;
	struct hitch_part out = { .cause = part->cause, .ns = part->ns };

	memcpy(out.detail, part->detail, sizeof(out.detail));
	if (part->is_named) {
		out.pid = step->pid;
		out.tid = step->tid;
		memcpy(out.process, step->process, sizeof(out.process));
		memcpy(out.thread, step->thread, sizeof(out.thread));
	}
	list_through(path, part->is_named ? step->parent : (int32_t)(step - path->steps), &out);
	return out;
}

static int longest_first(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	if (a->ns != b->ns)
		return a->ns > b->ns ? -1 : 1;
	return a->cause != b->cause ? (int)a->cause - (int)b->cause : (int)(a->step - b->step);
}

void parts_describe(const struct path *path, struct parts *parts, size_t leading,
		    struct hitch *hitch)
{
	struct part first = parts->items[leading];
	int64_t rest_ns[CAUSE_COUNT] = { 0 };

	parts->items[leading] = parts->items[0];
	parts->items[0] = first;
	qsort(parts->items + 1, parts->count - 1, sizeof(first), longest_first);
	hitch->part_count = 0;
	for (size_t i = 0; i < parts->count; i++) {
		if (i < NAMED_PART_LIMIT)
			hitch->parts[hitch->part_count++] = described(path, &parts->items[i]);
		else
			rest_ns[parts->items[i].cause] += parts->items[i].ns;
	}
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		if (rest_ns[cause])
			hitch->parts[hitch->part_count++] =
				(struct hitch_part){ .cause = cause, .ns = rest_ns[cause] };
	}
}
