/*
 * A stand-in GPU client. Uprobes on its empty functions make the kernel emit tracepoints named as
 * a driver's, with real format files, pids, times and rings. It prints what it did as one line of
 * JSON, which is the truth that tests compare with.
 */
#include "common/base.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <link.h>
#include <linux/sched.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const char usage[] =
	"usage: gpu_client [OPTION...] [-- COMMAND to exec afterwards]\n"
	"  --probes          print the lines for tracefs's uprobe_events, and exit\n"
	"  --amdgpu          be an amdgpu client whose jobs run for --wait-us; also for --probes\n"
	"  --requests N      submit N requests (default 1; with --seconds, as many as fit)\n"
	"  --seconds N       stop after N seconds; SIGTERM also stops, with the JSON printed\n"
	"  --rate N          N requests a second (default: as fast as it can)\n"
	"  --wait-us N       wait N microseconds for each request (default: no waits)\n"
	"  --last-wait-us N  wait this long for the last of --requests\n"
	"  --threads N       N more threads, called waiter, wait for the same request\n"
	"  --migrate         change CPU in the middle of each wait\n"
	"  --hang            then begin a wait, print the JSON, and never end it\n"
	"  --queue           fire i915_request_queue before each add, as execbuffer does\n"
	"  --retire          fire i915_request_retire after each request\n"
	"  --vblank          fire drm_vblank_event with each request\n"
	"  --card N, --class N, --instance N, --context N (the pid), --seqno N (1)\n"
	"  --name NAME       rename the main thread first\n"
	"  --thread NAME     submit and wait on a new thread of this name\n"
	"  --rename NAME     rename it after the last request\n"
	"  --children N      first fork N children, one by one, that each submit one request\n"
	"  --pid N           do everything in a child with this pid, which must be free\n"
	"  --gate FILE       do nothing until FILE exists\n"
	"  --linger          after the JSON, stay until SIGTERM\n";

enum { THREAD_LIMIT = 64 };

static struct {
	int64_t requests, seconds, rate, wait_us, last_wait_us, threads, children, pid;
	int64_t card, class, instance, context, seqno;
	int64_t probes, amdgpu, migrate, hang, queue, retire, vblank, linger;
	const char *name, *thread, *rename, *gate;
} settings = { .requests = -1, .wait_us = -1, .seqno = 1 };

/* The kernel's time for a wait lies between `inner_ns` and `outer_ns`, whatever the load. */
static struct {
	_Atomic int64_t requests, waits, events, migrations, inner_ns, outer_ns;
} tally;

static volatile sig_atomic_t is_stopped;
static cpu_set_t allowed_cpus;
static pthread_barrier_t barrier;
static uint32_t seqno;
static bool is_finished;

typedef void probe(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

/* The kernel emulates a nop, which is cheaper than a step. The comment keeps the bodies apart. */
#define DEFINE_PROBE(name) \
	static void name##_body(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, \
				uint64_t f) \
	{ \
		__asm__ volatile("nop /* " #name " */" ::"r"(a), "r"(b), "r"(c), "r"(d), "r"(e), \
				 "r"(f)); \
	} \
	static probe *const volatile(name) = name##_body

DEFINE_PROBE(request_queue);
DEFINE_PROBE(request_add);
DEFINE_PROBE(request_retire);
DEFINE_PROBE(request_wait_begin);
DEFINE_PROBE(request_wait_end);
DEFINE_PROBE(vblank_event);
DEFINE_PROBE(job_submit);
DEFINE_PROBE(job_queue);
DEFINE_PROBE(job_run);
DEFINE_PROBE(job_done);

/* The registers of a call's six arguments. */
#if defined(__aarch64__)
#define A "%x0"
#define B "%x1"
#define C "%x2"
#define D "%x3"
#define E "%x4"
#define F "%x5"
#else
#define A "%di"
#define B "%si"
#define C "%dx"
#define D "%cx"
#define E "%r8"
#define F "%r9"
#endif

#define REQUEST_FIELDS \
	"dev=" A ":u32 ctx=" B ":u64 class=" C ":u16 instance=" D ":u16 seqno=" E ":u32"
#define FLAGS_FIELD " flags=" F ":u32"
#define VBLANK_FIELDS "crtc=" A ":s32 seq=" B ":u32"
#define JOB_FIELDS "id=" A ":u64 entity=" B ":x64 fence=" C ":x64 name=+0(" D "):string"

/* Turns the address that `data` points to into its offset in the program's file. */
static int find_file_offset(struct dl_phdr_info *program, size_t size, void *data)
{
	uintptr_t *address = data;

	(void)size;
	for (size_t i = 0; i < program->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
		uintptr_t within = *address - program->dlpi_addr - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && within < segment->p_filesz) {
			*address = segment->p_offset + within;
			return 1;
		}
	}
	return 0;
}

static void print_probe(const char *event, probe *function, const char *fields)
{
	char *path = realpath("/proc/self/exe", NULL);
	uintptr_t offset = (uintptr_t)function;

	if (!path || !dl_iterate_phdr(find_file_offset, &offset))
		abort();
	printf("p:%s %s:0x%" PRIxPTR " %s\n", event, path, offset, fields);
	free(path);
}

/* As Linux 6.12 has them. */
static void print_amdgpu_probes(void)
{
	print_probe("amdgpu/amdgpu_cs_ioctl", job_submit,
		    "sched_job_id=" A ":u64 timeline=+0(" D "):string context=" B ":u32 seqno=" E
		    ":u32");
	print_probe("gpu_scheduler/drm_sched_job", job_queue, JOB_FIELDS);
	print_probe("gpu_scheduler/drm_run_job", job_run, JOB_FIELDS);
	print_probe("gpu_scheduler/drm_sched_process_job", job_done, "fence=" C ":x64");
}

static void print_probes(void)
{
	print_probe("i915/i915_request_queue", request_queue, REQUEST_FIELDS FLAGS_FIELD);
	print_probe("i915/i915_request_add", request_add, REQUEST_FIELDS);
	print_probe("i915/i915_request_retire", request_retire, REQUEST_FIELDS);
	print_probe("i915/i915_request_wait_begin", request_wait_begin, REQUEST_FIELDS FLAGS_FIELD);
	print_probe("i915/i915_request_wait_end", request_wait_end, REQUEST_FIELDS);
	print_probe("drm/drm_vblank_event", vblank_event, VBLANK_FIELDS);
}

static void fire(probe *function)
{
	function(settings.card, settings.context, settings.class, settings.instance, seqno, 1);
	tally.events++;
}

static void fire_job(probe *function)
{
	/* On the stack, so that its page is present when the kernel reads it. */
	char ring[] = "gfx_0.0.0";
	uint64_t fence = UINT64_C(0xffff888100000000) + ((uint64_t)settings.context << 8);

	function(seqno, settings.context, fence, (uintptr_t)ring, seqno, 0);
	tally.events++;
}

static void sleep_until(int64_t time_ns)
{
	struct timespec until = { time_ns / NS_PER_S, time_ns % NS_PER_S };

	while (monotonic_ns() < time_ns && !is_stopped)
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void run_on(int cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	sched_setaffinity(0, sizeof(only), &only);
}

static int cpu_after(int cpu)
{
	do
		cpu = (cpu + 1) % CPU_SETSIZE;
	while (!CPU_ISSET(cpu, &allowed_cpus));
	return cpu;
}

static void wait_for_request(void)
{
	int first_cpu = sched_getcpu();

	if (settings.migrate)
		run_on(first_cpu);

	int64_t before_begin = monotonic_ns();

	fire(request_wait_begin);

	int64_t after_begin = monotonic_ns();

	if (settings.migrate) {
		run_on(cpu_after(first_cpu));
		tally.migrations += sched_getcpu() != first_cpu;
	}
	sleep_until(after_begin + settings.wait_us * NS_PER_US);

	int64_t before_end = monotonic_ns();

	fire(request_wait_end);
	tally.outer_ns += monotonic_ns() - before_begin;
	tally.inner_ns += before_end - after_begin;
	tally.waits++;
}

static void *run_waiter(void *unused)
{
	prctl(PR_SET_NAME, "waiter");
	for (;;) {
		pthread_barrier_wait(&barrier);
		if (is_finished)
			return unused;
		wait_for_request();
		pthread_barrier_wait(&barrier);
	}
}

static void run_amdgpu_job(void)
{
	fire_job(job_submit);
	fire_job(job_queue);
	fire_job(job_run);
	sleep_until(monotonic_ns() + settings.wait_us * NS_PER_US);
	fire_job(job_done);
}

static void run_i915_request(void)
{
	if (settings.queue)
		fire(request_queue);
	fire(request_add);
	if (settings.wait_us >= 0) {
		pthread_barrier_wait(&barrier);
		wait_for_request();
		pthread_barrier_wait(&barrier);
	}
	if (settings.retire)
		fire(request_retire);
	if (settings.vblank) {
		vblank_event(0, seqno, 0, 0, 0, 0);
		tally.events++;
	}
}

static void run_requests(void)
{
	pthread_t waiters[THREAD_LIMIT];
	int64_t waiter_count = settings.threads;
	int64_t start_ns = monotonic_ns();
	int64_t end_ns = settings.seconds ? start_ns + settings.seconds * NS_PER_S : INT64_MAX;

	pthread_barrier_init(&barrier, NULL, (unsigned)waiter_count + 1);
	for (int64_t i = 0; i < waiter_count; i++) {
		if (pthread_create(&waiters[i], NULL, run_waiter, NULL) != 0)
			abort();
	}
	while (tally.requests < settings.requests && !is_stopped && monotonic_ns() < end_ns) {
		if (settings.last_wait_us && tally.requests + 1 == settings.requests)
			settings.wait_us = settings.last_wait_us;
		(settings.amdgpu ? run_amdgpu_job : run_i915_request)();
		tally.requests++;
		seqno++;
		if (settings.rate)
			sleep_until(start_ns + tally.requests * NS_PER_S / settings.rate);
	}
	is_finished = true;
	pthread_barrier_wait(&barrier);
	for (int64_t i = 0; i < waiter_count; i++)
		pthread_join(waiters[i], NULL);
}

static void *run_named_thread(void *unused)
{
	prctl(PR_SET_NAME, settings.thread);
	run_requests();
	return unused;
}

static int run_child(void *unused)
{
	(void)unused;
	fire(request_add);
	fire(request_retire);
	return EXIT_SUCCESS;
}

/* Returns how many there were. They share our memory, which makes them several times cheaper. */
static int64_t run_children(void)
{
	static _Alignas(16) char stack[1 << 16];
	int64_t count = 0;

	for (; count < settings.children && !is_stopped; count++, seqno++) {
		pid_t child = clone(run_child, stack + sizeof(stack),
				    CLONE_VM | CLONE_VFORK | SIGCHLD, NULL);

		if (child < 0)
			break;
		while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
			continue;
	}
	return count;
}

/* Returns only in a child that has this pid. */
static void continue_as(pid_t pid)
{
	struct clone_args arguments = { .exit_signal = SIGCHLD,
					.set_tid = (uintptr_t)&pid,
					.set_tid_size = 1 };
	long child = syscall(SYS_clone3, &arguments, sizeof(arguments));
	int status = 1;

	if (child == 0)
		return;
	if (child < 0)
		perror("clone3");
	else
		waitpid(pid, &status, 0);
	exit(status != 0);
}

static bool read_options(int argc, char **argv)
{
	static const struct {
		const char *name;
		int64_t *flag, *number;
		const char **text;
	} table[] = {
		{ "probes", .flag = &settings.probes },
		{ "amdgpu", .flag = &settings.amdgpu },
		{ "migrate", .flag = &settings.migrate },
		{ "hang", .flag = &settings.hang },
		{ "queue", .flag = &settings.queue },
		{ "retire", .flag = &settings.retire },
		{ "vblank", .flag = &settings.vblank },
		{ "linger", .flag = &settings.linger },
		{ "requests", .number = &settings.requests },
		{ "seconds", .number = &settings.seconds },
		{ "rate", .number = &settings.rate },
		{ "wait-us", .number = &settings.wait_us },
		{ "last-wait-us", .number = &settings.last_wait_us },
		{ "threads", .number = &settings.threads },
		{ "children", .number = &settings.children },
		{ "pid", .number = &settings.pid },
		{ "card", .number = &settings.card },
		{ "class", .number = &settings.class },
		{ "instance", .number = &settings.instance },
		{ "context", .number = &settings.context },
		{ "seqno", .number = &settings.seqno },
		{ "name", .text = &settings.name },
		{ "thread", .text = &settings.thread },
		{ "rename", .text = &settings.rename },
		{ "gate", .text = &settings.gate },
	};
	struct option options[ARRAY_LENGTH(table) + 1] = { 0 };

	for (size_t i = 0; i < ARRAY_LENGTH(table); i++)
		options[i] = (struct option){ table[i].name, !table[i].flag, NULL, (int)i };
	for (int found; (found = getopt_long(argc, argv, "+", options, NULL)) >= 0;) {
		char *rest = "";

		if (found == '?')
			return false;
		if (table[found].flag)
			*table[found].flag = 1;
		else if (table[found].number)
			*table[found].number = strtoll(optarg, &rest, 0);
		else
			*table[found].text = optarg;
		if (*rest)
			return false;
	}
	if (settings.requests < 0)
		settings.requests = settings.seconds ? INT64_MAX : 1;
	return settings.threads >= 0 && settings.threads <= THREAD_LIMIT;
}

static void print_tally(int64_t children, int64_t duration_ns)
{
	printf("{\"pid\": %d, \"requests\": %" PRId64 ", \"waits\": %" PRId64
	       ", \"wait_total_ns\": %" PRId64 ", \"wait_inner_ns\": %" PRId64
	       ", \"wait_outer_ns\": %" PRId64 ", \"migrations\": %" PRId64
	       ", \"children\": %" PRId64 ", \"events\": %" PRId64 ", \"duration_ns\": %" PRId64
	       "}\n",
	       getpid(), tally.requests, tally.waits, (tally.inner_ns + tally.outer_ns) / 2,
	       tally.inner_ns, tally.outer_ns, tally.migrations, children, tally.events,
	       duration_ns);
	fflush(stdout);
}

static void stop(int signal_number)
{
	is_stopped = signal_number;
}

int main(int argc, char **argv)
{
	settings.context = getpid();
	if (!read_options(argc, argv)) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	if (settings.probes) {
		(settings.amdgpu ? print_amdgpu_probes : print_probes)();
		return EXIT_SUCCESS;
	}
	if (settings.pid)
		continue_as((pid_t)settings.pid);
	sigaction(SIGTERM, &(struct sigaction){ .sa_handler = stop }, NULL);
	sched_getaffinity(0, sizeof(allowed_cpus), &allowed_cpus);
	seqno = (uint32_t)settings.seqno;
	if (settings.name)
		prctl(PR_SET_NAME, settings.name);
	while (settings.gate && access(settings.gate, F_OK) != 0 && !is_stopped)
		sleep_until(monotonic_ns() + 5 * NS_PER_MS);

	int64_t start_ns = monotonic_ns();
	int64_t children = run_children();
	pthread_t thread;

	if (!settings.thread)
		run_requests();
	else if (pthread_create(&thread, NULL, run_named_thread, NULL) != 0 ||
		 pthread_join(thread, NULL) != 0)
		abort();
	if (settings.rename)
		prctl(PR_SET_NAME, settings.rename);
	if (settings.hang)
		fire(request_wait_begin);
	print_tally(children, monotonic_ns() - start_ns);
	while ((settings.hang || settings.linger) && !is_stopped)
		sleep_until(monotonic_ns() + 100 * NS_PER_MS);
	if (optind < argc) {
		execvp(argv[optind], &argv[optind]);
		perror(argv[optind]);
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
