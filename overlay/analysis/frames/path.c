#include "path.h"

#include "causes.h"
#include "common/record.h"
#include "common/text.h"

#include <string.h>

static void put_step(struct path *path, const struct event *event)
{
	if (event->path_step.index == 0) {
		path->pid = event->pid;
		path->time_ns = event->time_ns;
		path->step_count = path->slice_count = 0;
	}
	if (event->path_step.index != path->step_count || path->step_count == PATH_STEP_LIMIT ||
	    event->path_step.parent < PATH_NO_PARENT ||
	    event->path_step.parent >= (int32_t)path->step_count)
		return;

	struct step *step = &path->steps[path->step_count++];

	*step = (struct step){ .parent = event->path_step.parent,
			       .pid = event->path_step.pid,
			       .tid = event->path_step.tid };
	text_clean(step->process, sizeof(step->process), event->path_step.process);
	text_clean(step->thread, sizeof(step->thread), event->path_step.thread);
}

static void put_slice(struct path *path, const struct event *event)
{
	int64_t start_ns = event->path_slice.start_ns, duration_ns = event->path_slice.duration_ns;

	if (path->slice_count == PATH_SLICE_LIMIT || event->path_slice.step >= path->step_count ||
	    start_ns < 0 || duration_ns <= 0 || duration_ns > RECORD_TIME_LIMIT - start_ns)
		return;
	/* A later release may know more states. */
	path->slices[path->slice_count++] =
		(struct slice){ start_ns, duration_ns, event->path_slice.step,
				event->path_slice.state < PATH_STATE_COUNT ? event->path_slice.state
									   : PATH_NOT_RECORDED };
}

static void put_samples(struct path *path, const struct event *event)
{
	if (event->path_samples.step >= path->step_count)
		return;

	struct step *step = &path->steps[event->path_samples.step];
	int64_t count = event->path_samples.count;
	char name[NAME_SIZE];

	text_clean(name, sizeof(name), event->path_samples.library);
	step->samples += count;
	if (event->path_samples.is_reclaim) {
		step->reclaim_samples += count;
	} else if (event->path_samples.io_state == PATH_IO_WAIT) {
		step->read_samples += count;
	} else if (event->path_samples.io_state == PATH_WRITE_WAIT) {
		step->write_samples += count;
	} else if (is_compiler_library(name)) {
		step->compiler_samples += count;
		if (count > step->top_compiler.samples) {
			step->top_compiler.samples = count;
			memcpy(step->top_compiler.name, name, sizeof(name));
		}
	} else if (count > step->top_library.samples) {
		step->top_library.samples = count;
		memcpy(step->top_library.name, name, sizeof(name));
	}
}

void path_put(struct path *path, const struct event *event)
{
	if (event->kind == EVENT_PATH_STEP)
		put_step(path, event);
	else if (event->pid != path->pid || event->time_ns != path->time_ns)
		return;
	else if (event->kind == EVENT_PATH_SLICE)
		put_slice(path, event);
	else
		put_samples(path, event);
}

bool path_covers(const struct path *path, int32_t pid, int64_t start_ns, int64_t end_ns)
{
	if (!path->slice_count || path->pid != pid || path->time_ns != end_ns)
		return false;
	for (size_t i = 0; i < path->slice_count; i++) {
		if (path->slices[i].start_ns != start_ns)
			return false;
		start_ns += path->slices[i].duration_ns;
	}
	return start_ns == end_ns;
}
