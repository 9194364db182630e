/* Reads trace.dat through libtracecmd, in a process that may crash without harm. */
#include "trace_dat.h"

#include "common/map.h"
#include "cpu_times.h"
#include "stream/decode.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <trace-cmd.h>
#include <unistd.h>

enum {
	MEMORY_ALLOWANCE = 1 << 30,
	TIMEOUT_SECONDS = 5, /* of CPU time, for the header and for each batch of records */
	BATCH = 1 << 14,
	BUFFER_LIMIT = 256,
	TEXT_LIMIT = 255,
};

struct sender {
	FILE *pipe;
	struct trace_dat_message message; /* holds the record being sent */
	struct map is_wanted_by_event, named_threads;
	int64_t record_count;
	bool has_skipped_data;
	struct tracecmd_input *last_buffer; /* NULL once it has given an event */
};

static void restart_timeout(void)
{
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = TIMEOUT_SECONDS }, NULL);
}

static void limit_memory(void)
{
	FILE *file = fopen("/proc/self/statm", "re");
	char pages[32] = "";
	struct rlimit limit;

	if (!file)
		return;
	/* On top of what it has, which under a sanitizer is terabytes. */
	if (fscanf(file, "%*s %*s %*s %*s %*s %31s", pages) == 1 &&
	    getrlimit(RLIMIT_DATA, &limit) == 0) {
		rlim_t bytes = strtoull(pages, NULL, 10) * (rlim_t)getpagesize() + MEMORY_ALLOWANCE;

		limit.rlim_cur = bytes < limit.rlim_cur ? bytes : limit.rlim_cur;
		setrlimit(RLIMIT_DATA, &limit);
	}
	fclose(file);
}

/* Faults end it quietly. Ctrl-C does not: the parent would take that for a damaged file. */
static void confine(void)
{
	static const int fatal[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPIPE, SIGPROF };
	int log_fd = memfd_create("libtracecmd", 0);
	sigset_t blocked;

	sigfillset(&blocked);
	for (size_t i = 0; i < ARRAY_LENGTH(fatal); i++) {
		signal(fatal[i], SIG_DFL);
		sigdelset(&blocked, fatal[i]);
	}
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	limit_memory();
	restart_timeout();
	dup2(log_fd, STDOUT_FILENO);
	dup2(log_fd, STDERR_FILENO);
}

static void send_header(struct sender *sender, enum trace_dat_kind kind, int64_t value, size_t size)
{
	sender->message.kind = kind;
	sender->message.value = value;
	sender->message.size = (uint32_t)size;
	fwrite_unlocked(&sender->message, sizeof(sender->message), 1, sender->pipe);
}

/* The bytes, and then the text with a NUL, if there is any. */
static void send_message(struct sender *sender, enum trace_dat_kind kind, int64_t value,
			 const void *bytes, size_t size, const char *text)
{
	int length = text ? (int)strnlen(text, TEXT_LIMIT) : -1;

	send_header(sender, kind, value, size + (size_t)(length + 1));
	if (size)
		fwrite_unlocked(bytes, size, 1, sender->pipe);
	if (text)
		fprintf(sender->pipe, "%.*s%c", length, text, '\0');
}

static _Noreturn void finish(struct sender *sender)
{
	fflush(sender->pipe);
	_exit(EXIT_SUCCESS);
}

static _Noreturn void refuse(struct sender *sender, const char *cause)
{
	send_message(sender, TRACE_DAT_REFUSAL, 0, NULL, 0, cause);
	finish(sender);
}

static bool send_format_if_wanted(struct sender *sender, struct tep_event *event)
{
	struct record_format *format = record_format_from_tep(event);
	bool is_wanted = decoder_knows(format);

	sender->message.is_byte_swapped = format->is_byte_swapped;
	if (is_wanted)
		send_message(sender, TRACE_DAT_FORMAT, format->id, format->system,
			     strlen(format->system) + 1, format->name);
	for (size_t i = 0; is_wanted && i < format->field_count; i++)
		send_message(sender, TRACE_DAT_FIELD, format->id, &format->fields[i],
			     sizeof(format->fields[i]), format->fields[i].name);
	record_format_destroy(format);
	return is_wanted;
}

static bool is_wanted(struct sender *sender, struct tep_event *event)
{
	static bool answers[] = { false, true };
	bool *answer = map_get(&sender->is_wanted_by_event, (uint32_t)event->id);

	if (!answer) {
		answer = &answers[send_format_if_wanted(sender, event)];
		map_put(&sender->is_wanted_by_event, (uint32_t)event->id, answer);
	}
	return *answer;
}

static void send_sample(struct sender *sender, struct tep_event *event, struct tep_record *record)
{
	int tid = tep_data_pid(event->tep, record);

	sender->message.tid = tid < 0 ? ID_UNKNOWN : tid;
	if (!map_get(&sender->named_threads, (uint32_t)tid) &&
	    tep_is_pid_registered(event->tep, tid)) {
		map_put(&sender->named_threads, (uint32_t)tid, sender);
		send_message(sender, TRACE_DAT_NAME, 0, NULL, 0,
			     tep_data_comm_from_pid(event->tep, tid));
	}
	send_message(sender, TRACE_DAT_SAMPLE, (uint32_t)event->id, record->data,
		     (size_t)record->size, NULL);
}

/* Of a compressed chunk that it gives up on, the library leaves no sign but a negative errno. */
static bool has_failed_to_unpack(void)
{
	return errno < 0;
}

static int send_record(struct tracecmd_input *buffer, struct tep_record *record, int index,
		       void *context)
{
	enum { COMMON_SIZE = 8 };
	struct sender *sender = context;
	uint64_t *offset_on_cpu = tracecmd_get_private(buffer);
	bool is_sound = record->size >= COMMON_SIZE && record->size < RECORD_SIZE_LIMIT &&
			record->ts < (uint64_t)RECORD_TIME_LIMIT;
	struct tep_event *event =
		is_sound ? tep_find_event_by_record(tracecmd_get_tep(buffer), record) : NULL;

	(void)index;
	sender->has_skipped_data |= has_failed_to_unpack();
	/* A damaged length can lead the library round in circles. */
	if ((size_t)record->cpu >= CPU_LIMIT || record->offset <= offset_on_cpu[record->cpu])
		finish(sender);
	offset_on_cpu[record->cpu] = record->offset;
	if (buffer == sender->last_buffer)
		sender->last_buffer = NULL;
	if (++sender->record_count % BATCH == 0)
		restart_timeout();
	if (!event) {
		send_header(sender, TRACE_DAT_DAMAGED, 0, 0);
		return 0;
	}
	sender->message.time_ns = (int64_t)record->ts;
	sender->message.cpu = record->cpu;
	sender->message.bytes_read += record->size;
	if (record->missed_events)
		send_header(sender, TRACE_DAT_LOST, max_i64(record->missed_events, 0), 0);
	if (is_wanted(sender, event))
		send_sample(sender, event, record);
	else
		send_header(sender, TRACE_DAT_SKIPPED, 0, 0);
	return 0;
}

/* The top buffer, and those of `trace-cmd record -B`. Returns how many there are. */
static int open_buffers(struct sender *sender, int fd, struct tracecmd_input **buffers)
{
	static const char cut_off[] = "it is trace.dat, but its events are cut off or damaged";
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	buffers[0] = tracecmd_open_head(path, TRACECMD_FL_LOAD_NO_PLUGINS);
	if (!buffers[0])
		refuse(sender, "it is trace.dat, but its header is cut off, damaged, or of a "
			       "version or compression that this libtracecmd lacks");
	if ((size_t)tep_get_cpus(tracecmd_get_tep(buffers[0])) > CPU_LIMIT)
		refuse(sender, "it is trace.dat with an impossible CPU count. Old releases of "
			       "gpuvis put a table of their own in option 8, where the count "
			       "belongs, and only gpuvis reads those. Record again with trace-cmd");
	if (tracecmd_init_data(buffers[0]) != 0)
		refuse(sender, cut_off);

	int count = 1 + tracecmd_buffer_instances(buffers[0]);

	if (count > BUFFER_LIMIT)
		refuse(sender, "it has more buffers than the limit of 256");
	for (int i = 0; i < count; i++) {
		if (i > 0)
			buffers[i] = tracecmd_buffer_instance_handle(buffers[0], i - 1);
		if (!buffers[i])
			refuse(sender, cut_off);
		tracecmd_set_private(buffers[i], allocate(CPU_LIMIT, sizeof(uint64_t)));
	}
	return count;
}

void trace_dat_send_all(int fd, int pipe_fd)
{
	struct sender sender = { .pipe = fdopen(pipe_fd, "w") };
	struct tracecmd_input *buffers[BUFFER_LIMIT];

	if (!sender.pipe)
		_exit(EXIT_FAILURE);
	confine();
	tep_set_loglevel(TEP_LOG_NONE);
	tracecmd_set_loglevel(TEP_LOG_NONE);

	int count = open_buffers(&sender, fd, buffers);
	const char *clock = trace_dat_clock_of_ticks(fd);
	off_t logged = lseek(STDERR_FILENO, 0, SEEK_END);

	if (clock)
		send_message(&sender, TRACE_DAT_TICKS, 0, NULL, 0, clock);
	sender.last_buffer = buffers[count - 1];
	/* At a bad page the library ends that CPU as if it were done, and only its log tells. */
	tracecmd_set_loglevel(TEP_LOG_WARNING);
	errno = 0;
	if (tracecmd_iterate_events_multi(buffers, count, send_record, &sender) >= 0 &&
	    !has_failed_to_unpack() && !sender.has_skipped_data &&
	    lseek(STDERR_FILENO, 0, SEEK_END) == logged)
		send_header(&sender, TRACE_DAT_END, sender.last_buffer != NULL, 0);
	finish(&sender);
}
