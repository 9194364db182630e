#include "tests/support/unit.h"

#include "overlay/cli/live/control.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static char runtime[64], folder[PATH_MAX];
static struct error error;

static int enter_own_session(void **state)
{
	(void)state;
	snprintf(runtime, sizeof(runtime), "/tmp/control-test-XXXXXX");
	if (!mkdtemp(runtime))
		return -1;
	snprintf(folder, sizeof(folder), "%s/gpu-overlay-%u", runtime, (unsigned int)geteuid());
	return setenv("XDG_RUNTIME_DIR", runtime, 1);
}

/* Fails if a socket was left behind. */
static int leave_session(void **state)
{
	(void)state;
	return remove(folder) || rmdir(runtime) ? -1 : 0;
}

static struct control opened(void)
{
	struct control control;

	assert_true(control_open(&control, &error));
	return control;
}

TEST(each_action_reaches_every_overlay_in_order)
{
	struct control overlays[] = { opened(), opened() };

	for (int action = 0; action < ACTION_COUNT; action++)
		assert_true(control_send(action, &error));
	for (size_t i = 0; i < ARRAY_LENGTH(overlays); i++) {
		for (int action = 0; action < ACTION_COUNT; action++)
			assert_int_equal(control_take(overlays[i].fd, &(int){ 0 }), 1U << action);
		assert_int_equal(control_take(overlays[i].fd, &(int){ 0 }), 0);
		control_close(&overlays[i]);
	}
}

TEST(other_words_mean_nothing)
{
	static const char *const words[] = { "",         "\n",
					     "qui",      "quit ",
					     "quit\n\n", "quit                             " };
	struct control control = opened();

	for (size_t i = 0; i < ARRAY_LENGTH(words); i++) {
		assert_int_equal(sendto(control.fd, words[i], strlen(words[i]), 0,
					(struct sockaddr *)&control.address,
					sizeof(control.address)),
				 strlen(words[i]));
		assert_int_equal(control_take(control.fd, &(int){ 0 }), 0);
	}
	control_close(&control);
}

TEST(the_socket_of_a_killed_overlay_is_cleared_away)
{
	struct control killed = opened();

	close(killed.fd);
	assert_false(control_send(ACTION_QUIT, &error));
	assert_non_null(strstr(error.text, "no overlay is running"));
	assert_int_equal(access(killed.address.sun_path, F_OK), -1);
}

TEST(a_stopped_overlay_never_blocks_the_sender)
{
	struct control stopped = opened();

	while (control_send(ACTION_TOGGLE, &error))
		continue;
	assert_non_null(strstr(error.text, "not listening"));
	control_close(&stopped);
}

static void keep_message(const struct control_outcome *outcome)
{
	error = outcome->message;
}

TEST(an_overlay_that_does_not_answer_is_a_failure)
{
	struct control stopped = opened();

	assert_false(control_ask(ACTION_SCREENSHOT, NS_PER_MS, keep_message));
	assert_non_null(strstr(error.text, "has not answered"));
	control_close(&stopped);
}

static void assert_folder_is_refused(void)
{
	struct control control;

	assert_false(control_open(&control, &error));
	assert_int_equal(control.fd, -1);
	assert_non_null(strstr(error.text, folder));
}

TEST(a_folder_that_others_can_enter_is_refused)
{
	assert_int_equal(mkdir(folder, 0), 0);
	assert_int_equal(chmod(folder, S_IRWXU | S_IXOTH), 0);
	assert_folder_is_refused();
}

TEST(a_link_in_place_of_the_folder_is_refused)
{
	assert_int_equal(symlink(runtime, folder), 0);
	assert_folder_is_refused();
}

#define IN_OWN_SESSION(test) cmocka_unit_test_setup_teardown(test, enter_own_session, leave_session)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_OWN_SESSION(each_action_reaches_every_overlay_in_order),
		IN_OWN_SESSION(other_words_mean_nothing),
		IN_OWN_SESSION(the_socket_of_a_killed_overlay_is_cleared_away),
		IN_OWN_SESSION(a_stopped_overlay_never_blocks_the_sender),
		IN_OWN_SESSION(an_overlay_that_does_not_answer_is_a_failure),
		IN_OWN_SESSION(a_folder_that_others_can_enter_is_refused),
		IN_OWN_SESSION(a_link_in_place_of_the_folder_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
