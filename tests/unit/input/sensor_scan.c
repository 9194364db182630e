/* The short cuts of the scan, which hold only for the real /proc. */
#include "common/attribute.h"
#include "overlay/input/sensors/process_list.h"
#include "tests/support/unit.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

struct search {
	int32_t pid;
	bool found_it, found_init;
};

static void visit(void *context, int32_t pid)
{
	struct search *search = context;

	search->found_it |= pid == search->pid;
	search->found_init |= pid == 1;
}

static pid_t start_stopped_child(void)
{
	pid_t child = fork();

	if (child == 0) {
		raise(SIGSTOP);
		fcntl(STDIN_FILENO, F_DUPFD, 0);
		raise(SIGSTOP);
		_exit(0);
	}
	assert_int_equal(waitpid(child, NULL, WUNTRACED), child);
	return child;
}

static void end_child(pid_t child)
{
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

TEST(a_later_listing_has_the_new_processes_and_skips_the_old)
{
	struct process_list list;
	struct search search = { .pid = getpid() };
	int partial_listings = 0;

	process_list_init(&list, folder_open(AT_FDCWD, "/proc"));
	assert_true(process_list_visit(&list, NS_PER_S, visit, &search));
	assert_true(search.found_it && search.found_init);
	for (int i = 0; i < 30; i++) {
		search = (struct search){ .pid = start_stopped_child() };
		partial_listings += !process_list_visit(&list, 2 * NS_PER_S, visit, &search) &&
				    !search.found_init;
		end_child(search.pid);
		assert_true(search.found_it);
	}
	/* Pids may wrap meanwhile. */
	assert_true(partial_listings > 15);
	assert_true(process_list_visit(&list, 1000 * NS_PER_S, visit, &search));
	folder_close(list.procfs);
}

TEST(a_process_that_opens_a_descriptor_is_seen_to_have_changed)
{
	struct process_list list;
	pid_t child = start_stopped_child();

	process_list_init(&list, folder_open(AT_FDCWD, "/proc"));

	int64_t cpu_ns = process_cpu_ns(&list, child),
		count = process_descriptor_count(&list, child);

	kill(child, SIGCONT);
	waitpid(child, NULL, WUNTRACED);
	assert_in_range(cpu_ns, 1, process_cpu_ns(&list, child) - 1);
	assert_int_equal(process_descriptor_count(&list, child), count ? count + 1 : 0);
	end_child(child);
	assert_int_equal(process_cpu_ns(&list, child), 0);
	folder_close(list.procfs);
}

TEST(no_short_cut_is_taken_in_another_folder)
{
	struct process_list list;

	process_list_init(&list, folder_open(AT_FDCWD, "/"));
	for (int i = 0; i < 2; i++)
		assert_true(process_list_visit(&list, NS_PER_S, visit, &(struct search){ 0 }));
	assert_int_equal(process_cpu_ns(&list, getpid()), 0);
	folder_close(list.procfs);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_later_listing_has_the_new_processes_and_skips_the_old),
		cmocka_unit_test(a_process_that_opens_a_descriptor_is_seen_to_have_changed),
		cmocka_unit_test(no_short_cut_is_taken_in_another_folder),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
