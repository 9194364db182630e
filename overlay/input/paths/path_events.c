#include "path_events.h"

#include "common/own_events.h"

#include <string.h>

/* A program with a fifth of the excess is leading. */
enum { LEADING_DIVISOR = 5 };

struct writer {
	struct names *names;
	struct record_sink sink;
	const struct path_query *query;
	struct path_reply *reply;
	char comms[PATH_STEP_LIMIT][NAME_SIZE]; /* of each step's process; "" for the game */
	int64_t ns[PATH_STEP_LIMIT];
	bool is_named[PATH_STEP_LIMIT];
	uint32_t places[PATH_STEP_LIMIT]; /* among the steps that are put, plus one; else 0 */
};

/* Under gamescope, or in a nested session, the game has another server than ours. */
static bool is_display_server(const char *comm)
{
	return strcmp(comm, "Xwayland") == 0 || strcmp(comm, "Xorg") == 0 ||
	       strncmp(comm, "gamescope", strlen("gamescope")) == 0;
}

/* Whatever such a server did meanwhile, the thread that it woke was waiting for the display. */
static void stop_at_display_server(const struct writer *writer, struct path_slice *slice)
{
	const struct path_step *steps = writer->reply->steps;
	int32_t at =
		slice->state == PATH_PREEMPTED ? steps[slice->step].parent : (int32_t)slice->step;

	for (; at > 0; at = steps[at].parent) {
		if (is_display_server(writer->comms[at]))
			*slice = (struct path_slice){ slice->duration_ns,
						      (uint32_t)steps[at].parent, PATH_DISPLAY };
	}
}

/* By name, so that the hundred compilers of a build count as one. */
static int64_t time_of_program(const struct writer *writer, uint32_t step)
{
	int64_t ns = 0;

	for (uint32_t i = 0; i < writer->reply->step_count; i++) {
		if (writer->ns[i] && strcmp(writer->comms[i], writer->comms[step]) == 0)
			ns += writer->ns[i];
	}
	return ns;
}

/* A crowd of programs can take a frame between them, and then the one with most is leading. */
static int64_t leading_time(const struct writer *writer, int64_t excess_ns)
{
	int64_t all_ns = 0, most_ns = 0;

	for (uint32_t i = 0; i < writer->reply->step_count; i++) {
		if (writer->ns[i] && writer->comms[i][0]) {
			all_ns += writer->ns[i];
			most_ns = max_i64(most_ns, time_of_program(writer, i));
		}
	}
	return all_ns < excess_ns / LEADING_DIVISOR ? INT64_MAX
						    : min_i64(excess_ns / LEADING_DIVISOR, most_ns);
}

static void sum_steps(struct writer *writer)
{
	memset(writer->ns, 0, sizeof(writer->ns));
	for (uint32_t i = 0; i < writer->reply->slice_count; i++)
		writer->ns[writer->reply->slices[i].step] += writer->reply->slices[i].duration_ns;
}

/* Of another program that only held the CPU for a while, not even the times are kept. */
static void choose_named(struct writer *writer, int64_t excess_ns)
{
	struct path_reply *reply = writer->reply;
	int64_t leading_ns = excess_ns ? leading_time(writer, excess_ns) : INT64_MAX;

	for (uint32_t i = 0; i < reply->step_count; i++)
		writer->is_named[i] = reply->steps[i].pid == writer->query->pid ||
				      (excess_ns && writer->comms[i][0] &&
				       time_of_program(writer, i) >= leading_ns);
	for (uint32_t i = 0; i < reply->slice_count; i++) {
		struct path_slice *slice = &reply->slices[i];

		if (slice->state == PATH_PREEMPTED && !writer->is_named[slice->step])
			*slice = (struct path_slice){ slice->duration_ns,
						      (uint32_t)reply->steps[slice->step].parent,
						      PATH_READY };
	}
	sum_steps(writer);
}

static void put_step(const struct writer *writer, uint32_t index)
{
	const struct path_step *step = &writer->reply->steps[index];
	char process[NAME_SIZE] = "", thread[NAME_SIZE] = "";
	bool is_named = writer->is_named[index];

	if (is_named) {
		names_get_program(writer->names, step->pid, process);
		names_get_comm(writer->names, step->pid, step->tid, thread);
	}
	own_event_put(
		&writer->sink,
		&(struct event){ .kind = EVENT_PATH_STEP,
				 .time_ns = writer->query->end_ns,
				 .pid = writer->query->pid,
				 .path_step = { writer->places[index] - 1,
						index ? (int32_t)writer->places[step->parent] - 1
						      : PATH_NO_PARENT,
						is_named ? step->pid : 0, is_named ? step->tid : 0,
						process, thread } });
}

/* Those that have a slice, and those that waited for them. */
static void put_steps(struct writer *writer)
{
	const struct path_reply *reply = writer->reply;
	uint32_t count = 0;

	for (uint32_t i = reply->step_count; i--;) {
		writer->places[i] |= writer->ns[i] > 0;
		if (i && writer->places[i])
			writer->places[reply->steps[i].parent] = 1;
	}
	for (uint32_t i = 0; i < reply->step_count; i++) {
		if (writer->places[i]) {
			writer->places[i] = ++count;
			put_step(writer, i);
		}
	}
}

static void put_slices(const struct writer *writer)
{
	const struct path_reply *reply = writer->reply;
	struct event event = { .kind = EVENT_PATH_SLICE,
			       .time_ns = writer->query->end_ns,
			       .pid = writer->query->pid,
			       .path_slice.start_ns = writer->query->start_ns };

	for (uint32_t i = 0; i < reply->slice_count; i++) {
		const struct path_slice *slice = &reply->slices[i], *next = slice + 1;

		event.path_slice.duration_ns += slice->duration_ns;
		if (i + 1 < reply->slice_count && next->step == slice->step &&
		    next->state == slice->state &&
		    (slice->state == PATH_DISPLAY || slice->state == PATH_READY))
			continue;
		event.path_slice.step = writer->places[slice->step] - 1;
		event.path_slice.state = slice->state;
		own_event_put(&writer->sink, &event);
		event.path_slice.start_ns += event.path_slice.duration_ns;
		event.path_slice.duration_ns = 0;
	}
}

static void put_samples(const struct writer *writer, const struct libraries *libraries)
{
	const struct path_reply *reply = writer->reply;
	const char *names[PATH_SAMPLE_LIMIT] = { 0 }; /* NULL once counted */

	for (uint32_t i = 0; i < reply->sample_count; i++)
		names[i] = reply->samples[i].state != PATH_RUNNING
				   ? ""
				   : libraries_name(libraries, reply->samples[i].page);
	for (uint32_t i = 0; i < reply->sample_count; i++) {
		const struct path_sample *sample = &reply->samples[i];
		bool is_reclaim = sample->state == PATH_MEMORY_WAIT;
		uint32_t count = 1;

		if (!names[i] || !writer->places[sample->step])
			continue;
		for (uint32_t j = i + 1; j < reply->sample_count; j++) {
			if (names[j] && reply->samples[j].step == sample->step &&
			    reply->samples[j].state == sample->state &&
			    strcmp(names[j], names[i]) == 0) {
				names[j] = NULL;
				count++;
			}
		}
		own_event_put(&writer->sink,
			      &(struct event){ .kind = EVENT_PATH_SAMPLES,
					       .time_ns = writer->query->end_ns,
					       .pid = writer->query->pid,
					       .path_samples = { writer->places[sample->step] - 1,
								 count, is_reclaim,
								 is_reclaim ? 0 : sample->state,
								 names[i] } });
	}
}

void path_events_put(struct names *names, const struct path_query *query, struct path_reply *reply,
		     const struct libraries *libraries, int64_t excess_ns)
{
	struct writer writer = {
		.names = names, .sink = names_sink(names), .query = query, .reply = reply
	};

	for (uint32_t i = 0; i < reply->step_count; i++) {
		int32_t pid = reply->steps[i].pid;

		if (pid != query->pid)
			names_get_comm(names, pid, pid, writer.comms[i]);
	}
	for (uint32_t i = 0; i < reply->slice_count; i++)
		stop_at_display_server(&writer, &reply->slices[i]);
	sum_steps(&writer);
	choose_named(&writer, excess_ns);
	put_steps(&writer);
	put_slices(&writer);
	if (libraries)
		put_samples(&writer, libraries);
}
