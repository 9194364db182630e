#include "tests/support/unit.h"

#include "stream/tasks.h"

struct table {
	struct tasks tasks;
	struct task_slot slot;
	int64_t now_ns;
	int evicted, processes_ended;
};

static void count_eviction(void *context, struct thread *thread)
{
	(void)thread;
	((struct table *)context)->evicted++;
}

static void count_end(void *context, struct process *process)
{
	(void)process;
	((struct table *)context)->processes_ended++;
}

static void table_init(struct table *table, size_t limit)
{
	*table = (struct table){ 0 };
	tasks_init(&table->tasks, &table->now_ns, limit);
	table->slot = tasks_add_user(&table->tasks,
				     &(struct tasks_user){ .thread_size = sizeof(int64_t),
							   .context = table,
							   .thread_evicted = count_eviction,
							   .process_ended = count_end });
}

static int64_t *state_of(struct table *table, int32_t pid, int32_t tid)
{
	return thread_state(tasks_thread(&table->tasks, pid, tid), table->slot);
}

static void put(struct table *table, enum event_kind kind, int32_t pid, int32_t tid)
{
	tasks_put(&table->tasks, &(struct event){ .kind = kind, .pid = pid, .tid = tid });
}

TEST(a_reused_id_starts_with_no_state)
{
	struct table table;

	table_init(&table, 16);
	*state_of(&table, 10, 11) = 7;
	assert_int_equal(*state_of(&table, 10, 11), 7);
	put(&table, EVENT_FORK, 10, 11);
	assert_int_equal(*state_of(&table, 10, 11), 0);
	*state_of(&table, 10, 11) = 7;
	assert_int_equal(*state_of(&table, 20, 11), 0);
	tasks_finish(&table.tasks);
}

TEST(a_process_ends_with_its_last_thread)
{
	struct table table;

	table_init(&table, 16);
	state_of(&table, 10, 11);
	put(&table, EVENT_EXIT, 10, 10);
	assert_int_equal(table.processes_ended, 0);
	put(&table, EVENT_EXIT, 10, 11);
	assert_int_equal(table.processes_ended, 1);
	assert_non_null(tasks_find_thread(&table.tasks, 10, 11));
	table.now_ns = 2 * NS_PER_S;
	assert_null(tasks_find_thread(&table.tasks, 10, 11));
	tasks_finish(&table.tasks);
}

TEST(the_limit_evicts_the_thread_seen_least_recently)
{
	struct table table;

	table_init(&table, 3);
	for (int32_t pid = 1; pid <= 3; pid++)
		state_of(&table, pid, pid);
	state_of(&table, 1, 1);
	state_of(&table, 4, 4);
	assert_int_equal(table.evicted, 1);
	assert_null(tasks_find_thread(&table.tasks, 2, 2));
	assert_non_null(tasks_find_thread(&table.tasks, 1, 1));
	tasks_finish(&table.tasks);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_reused_id_starts_with_no_state),
		cmocka_unit_test(a_process_ends_with_its_last_thread),
		cmocka_unit_test(the_limit_evicts_the_thread_seen_least_recently),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
