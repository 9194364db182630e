/* What the names stage lets through, given task records and a stand-in for /proc. */
#include "tests/support/unit.h"

#include "stream/decode.h"
#include "stream/names.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHOSEN_PID = 500, PF_KTHREAD = 0x00200000 };

struct process {
	int pid, parent, start;
	unsigned flags;
	const char *comm, *executable;
	const char *arguments; /* with "|" between them */
	int stack;
};

static struct {
	char procfs[32], heard[1024];
	struct record_format *request, *retire;
	struct decoder *decoder;
	struct names *names;
	int64_t now;
	int new_clients;
} scene;

static void hear(void *context, const struct event *event)
{
	size_t used = strlen(scene.heard), left = sizeof(scene.heard) - used;
	char *end = scene.heard + used;

	(void)context;
	if (event->kind == EVENT_CLIENT_NAME)
		snprintf(end, left, "[%d is %s%s%s]", event->pid, event->client_name.name,
			 event->client_name.flags & CLIENT_CHOSEN ? ", chosen" : "",
			 event->client_name.flags & CLIENT_KERNEL_THREAD ? ", kernel" : "");
	else if (event->kind == EVENT_THREAD_NAME)
		snprintf(end, left, "[comm %d %s]", event->tid, event->thread_name.name);
	else if (event->kind == EVENT_FORK || event->kind == EVENT_EXIT)
		snprintf(end, left, "[%s %d]", event->kind == EVENT_FORK ? "fork" : "exit",
			 event->tid);
}

static void pass_on(void *context, const struct record *record)
{
	decoder_put(context, record);
}

static void count_client(void *context, int32_t pid)
{
	(void)context;
	scene.new_clients += pid > 0;
}

static int set_up_with(int32_t chosen_pid)
{
	memset(&scene, 0, sizeof(scene));
	snprintf(scene.procfs, sizeof(scene.procfs), "/tmp/names-XXXXXX");
	scene.request = record_format_for_text("i915", "i915_request_add");
	scene.retire = record_format_for_text("i915", "i915_request_retire");
	scene.decoder = decoder_create((struct event_sink){ .put = hear });
	scene.names = names_create(
		&(struct names_options){ scene.procfs, chosen_pid, count_client, NULL },
		(struct record_sink){ pass_on, scene.decoder });
	return mkdtemp(scene.procfs) ? 0 : -1;
}

static int set_up(void **state)
{
	(void)state;
	return set_up_with(CHOSEN_PID);
}

static int set_up_without_command(void **state)
{
	(void)state;
	return set_up_with(0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

static int tear_down(void **state)
{
	(void)state;
	names_destroy(scene.names);
	decoder_destroy(scene.decoder);
	record_format_destroy(scene.request);
	record_format_destroy(scene.retire);
	return nftw(scene.procfs, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static const char *path_of(int pid, const char *name)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%d/%s", scene.procfs, pid, name);
	return path;
}

static FILE *create(int pid, const char *name)
{
	FILE *file = fopen(path_of(pid, name), "w");

	assert_non_null(file);
	return file;
}

static void add_process(struct process process)
{
	mkdir(path_of(process.pid, ""), 0755);

	FILE *status = create(process.pid, "stat"), *comm = create(process.pid, "comm");
	FILE *arguments = create(process.pid, "cmdline");

	fprintf(status, "%d (%s) S %d 1 1 0 -1 %u 0 0 0 0 0 0 0 0 20 0 1 0 %d 0 0 0 0 0 %d 0\n",
		process.pid, process.comm, process.parent, process.flags, process.start,
		process.stack);
	fprintf(comm, "%s\n", process.comm);
	for (const char *at = process.arguments; at && *at; at++)
		fputc(*at == '|' ? '\0' : *at, arguments);
	fclose(status);
	fclose(comm);
	fclose(arguments);
	if (process.executable)
		assert_int_equal(symlink(process.executable, path_of(process.pid, "exe")), 0);
}

static void put(struct record record, const char *text)
{
	record.time_ns = ++scene.now;
	record.data = text;
	record.size = (uint32_t)strlen(text);
	names_put(scene.names, &record);
}

static void fire(const struct record_format *format, int pid, int tid)
{
	put((struct record){ .format = format, .pid = pid, .tid = tid }, "dev=0, ring=0, seqno=1");
}

static void submit(int pid)
{
	fire(scene.request, pid, pid);
}

static void task(enum record_kind kind, int pid, int tid, const char *name)
{
	put((struct record){ .kind = kind, .pid = pid, .tid = tid }, name);
}

static void fork_from(int parent, int pid, int tid)
{
	put(
		(struct record){
			.kind = RECORD_FORK, .pid = pid, .tid = tid, .parent = { parent, parent } },
		"");
}

static void assert_heard(const char *expected)
{
	assert_string_equal(scene.heard, expected);
	scene.heard[0] = '\0';
}

TEST(programs_are_named_as_users_know_them)
{
	static const char *const cases[][4] = {
		/* The name, then comm, the executable and the command line. */
		{ "Racer.exe", "wine64-preloade", "/w/wine64-preloader", "Z:\\games\\Racer.exe|" },
		{ "Racer.exe", "Racer.exe", NULL, "Z:\\My Games\\Racer.exe|-token=secret|" },
		{ "Racer.EXE", "wine64", "/w/wine64", "/w/wine64|/games/Racer.EXE|" },
		{ "Long Name-Win64-Shipping.exe", "GameThread", "/w/wine-preloader",
		  "C:\\g\\Long Name-Win64-Shipping.exe -password=x.exe|" },
		{ "gnome-control-center", "gnome-control-c", "/bin/gnome-control-center (deleted)",
		  "" },
		{ "a-script-with-a-long-name", "a-script-with-a", "/bin/python3",
		  "python3|/bin/a-script-with-a-long-name|" },
		{ "chromium-browser", "chromium-browse", NULL, "/lib/chromium-browser --key=k|" },
		{ "factorio", "Main Thread", "/games/factorio", "./factorio|" },
		{ "vim", "vim", "/bin/vim", "vim|notes.exe|" },
		{ "a) S 1 (b", "a) S 1 (b", "/bin/c", "c|" },
	};

	for (int i = 0; i < (int)ARRAY_LENGTH(cases); i++) {
		char expected[256];

		add_process((struct process){ 10 + i, 1, .comm = cases[i][1], cases[i][2],
					      cases[i][3] });
		submit(10 + i);
		snprintf(expected, sizeof(expected), "[comm %d %s][%d is %s]", 10 + i, cases[i][1],
			 10 + i, cases[i][0]);
		assert_heard(expected);
	}
}

TEST(nothing_is_told_of_tasks_that_never_use_the_gpu)
{
	add_process((struct process){ 10, 1, .comm = "bystander" });
	fork_from(10, 11, 11);
	task(RECORD_EXEC, 11, 11, "private");
	fire(scene.retire, 11, 11);
	task(RECORD_EXIT, 11, 11, "");
	assert_heard("");
	assert_int_equal(scene.new_clients, 0);
}

TEST(a_client_that_has_already_gone_keeps_its_name)
{
	add_process((struct process){ 10, 1, .comm = "shell" });
	fork_from(10, 11, 11);
	submit(11);
	assert_heard("[fork 11][comm 11 shell][11 is shell]");
	fork_from(10, 12, 12);
	task(RECORD_EXEC, 12, 12, "brief");
	fork_from(12, 12, 13);
	task(RECORD_COMM, 12, 13, "dxvk-submit");
	fire(scene.request, 12, 13);
	fire(scene.request, 12, 13);
	task(RECORD_EXIT, 12, 13, "");
	assert_heard(
		"[fork 12][comm 12 brief][12 is brief][fork 13][comm 13 dxvk-submit][exit 13]");
	assert_int_equal(scene.new_clients, 2);
}

TEST(a_rename_keeps_the_client_and_an_exec_ends_it)
{
	add_process((struct process){ 10, 1, .comm = "launcher" });
	submit(10);
	assert_heard("[comm 10 launcher][10 is launcher]");
	task(RECORD_COMM, 10, 10, "renamed");
	task(RECORD_EXEC, 10, 10, "private");
	task(RECORD_EXEC, 10, 10, "game");
	assert_heard("[comm 10 renamed][10 is renamed][exit 10]");
	submit(10);
	assert_heard("[comm 10 game][10 is game]");
}

TEST(proc_shows_an_exec_where_task_records_are_missing)
{
	add_process((struct process){ 10, CHOSEN_PID, .comm = "launcher", .stack = 1 });
	submit(10);
	assert_heard("[comm 10 launcher][10 is launcher, chosen]");
	add_process((struct process){ 10, CHOSEN_PID, .comm = "game", .stack = 2 });
	scene.now = monotonic_ns() - NS_PER_MS;
	submit(10);
	assert_heard("");
	scene.now = monotonic_ns();
	submit(10);
	assert_heard("[exit 10][comm 10 game][10 is game, chosen]");
}

TEST(a_process_that_was_looked_up_in_time_is_known_after_its_end)
{
	add_process((struct process){ 10, CHOSEN_PID, .comm = "brief" });
	names_look_up(scene.names, 10);
	assert_heard("");
	assert_int_equal(remove(path_of(10, "stat")) | remove(path_of(10, "comm")), 0);
	submit(10);
	assert_heard("[comm 10 brief][10 is brief, chosen]");
}

TEST(a_reused_pid_does_not_lend_its_name_to_the_earlier_owner)
{
	add_process((struct process){ 11, 1, .comm = "second-and-long", "/second-and-longer" });
	fork_from(1, 11, 11);
	task(RECORD_EXEC, 11, 11, "first");
	submit(11);
	task(RECORD_EXIT, 11, 11, "");
	assert_heard("[fork 11][comm 11 first][11 is first][exit 11]");
	fork_from(1, 11, 11);
	task(RECORD_EXEC, 11, 11, "second-and-long");
	submit(11);
	assert_heard("[fork 11][comm 11 second-and-long][11 is second-and-longer]");
}

static void reuse_pid_unseen(int start, const char *comm)
{
	add_process((struct process){ 10, 1, start, .comm = comm });
	scene.now += 2 * NS_PER_S;
	submit(10);
}

TEST(proc_shows_a_reused_pid_where_task_records_are_missing)
{
	reuse_pid_unseen(100, "first");
	assert_heard("[comm 10 first][10 is first]");
	reuse_pid_unseen(200, "second");
	assert_heard("[fork 10][comm 10 second][10 is second]");
	fork_from(1, 99, 99);
	reuse_pid_unseen(300, "third");
	assert_heard("");
	put((struct record){ .kind = RECORD_LOST, .lost = 3 }, "");
	reuse_pid_unseen(300, "third");
	assert_heard("[fork 10][comm 10 third][10 is third]");
}

TEST(descendants_of_the_command_and_kernel_threads_are_marked)
{
	add_process((struct process){ 501, CHOSEN_PID, .comm = "proton" });
	add_process((struct process){ 502, 501, .comm = "game" });
	add_process((struct process){ 7, 2, .flags = PF_KTHREAD, .comm = "kworker/0:1" });
	submit(502);
	fork_from(502, 503, 503);
	submit(503);
	submit(7);
	assert_heard("[comm 502 game][502 is game, chosen]"
		     "[fork 503][comm 503 game][503 is game, chosen]"
		     "[comm 7 kworker/0:1][7 is kworker/0:1, kernel]");
}

TEST(a_storm_of_forks_does_not_push_out_an_idle_client)
{
	add_process((struct process){ 10, 1, .comm = "idle" });
	submit(10);
	for (int pid = 1000; pid < 31000; pid++)
		fork_from(10, pid, pid);
	submit(10);
	assert_heard("[comm 10 idle][10 is idle]");
}

/* Records are read late, so the parent may be gone from /proc as well. */
TEST(a_storm_of_forks_keeps_the_name_of_its_parent)
{
	task(RECORD_COMM, 10, 10, "spawner");
	for (int pid = 1000; pid < 31000; pid++)
		fork_from(10, pid, pid);
	submit(30999);
	assert_heard("[fork 30999][comm 30999 spawner][30999 is spawner]");
}

#define IN_SCENE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_SCENE(programs_are_named_as_users_know_them),
		IN_SCENE(nothing_is_told_of_tasks_that_never_use_the_gpu),
		IN_SCENE(a_client_that_has_already_gone_keeps_its_name),
		IN_SCENE(a_rename_keeps_the_client_and_an_exec_ends_it),
		IN_SCENE(proc_shows_an_exec_where_task_records_are_missing),
		IN_SCENE(a_process_that_was_looked_up_in_time_is_known_after_its_end),
		IN_SCENE(a_reused_pid_does_not_lend_its_name_to_the_earlier_owner),
		IN_SCENE(proc_shows_a_reused_pid_where_task_records_are_missing),
		IN_SCENE(descendants_of_the_command_and_kernel_threads_are_marked),
		IN_SCENE(a_storm_of_forks_does_not_push_out_an_idle_client),
		cmocka_unit_test_setup_teardown(a_storm_of_forks_keeps_the_name_of_its_parent,
						set_up_without_command, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
