/* A Wayland desktop, as the kernel's presents show it. Its programs are children of ours. */
#include "tests/support/unit.h"

#include "common/own_events.h"
#include "input/frames.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GAME, BROWSER, UNKNOWN_PLAYER, XWAYLAND, PROGRAMS };

struct desktop {
	struct frames *frames;
	int32_t pids[PROGRAMS], focus_pid, tid;
	int64_t now_ns, periods_ms[PROGRAMS]; /* 0 while it is still */
	int64_t counts[PROGRAMS], longest_ns[PROGRAMS], focus_changes;
};

static int32_t start_program(const char *name)
{
	char own[16];

	prctl(PR_GET_NAME, own);
	prctl(PR_SET_NAME, name);

	pid_t pid = fork();

	if (pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		pause();
		_exit(0);
	}
	prctl(PR_SET_NAME, own);
	return pid;
}

static void open_desktop(struct desktop *desktop, bool chooses_game)
{
	static const char *const names[PROGRAMS] = { "racer", "firefox", "player", "Xwayland" };

	unsetenv("DISPLAY");
	unsetenv("WAYLAND_DISPLAY");
	unsetenv("GAMESCOPE_WAYLAND_DISPLAY");
	*desktop = (struct desktop){ .now_ns = monotonic_ns() / NS_PER_S * NS_PER_S };
	for (int i = 0; i < PROGRAMS; i++)
		desktop->pids[i] = start_program(names[i]);
	desktop->frames = frames_open(chooses_game ? desktop->pids[GAME] : 0, "/proc");
	frames_set_call_obstacle(desktop->frames, NULL);
}

static void close_desktop(struct desktop *desktop)
{
	frames_close(desktop->frames);
	for (int i = 0; i < PROGRAMS; i++) {
		kill(desktop->pids[i], SIGKILL);
		waitpid(desktop->pids[i], NULL, 0);
	}
}

static void take_result(void *context, const struct record *record)
{
	struct desktop *desktop = context;
	int64_t frame_ns;

	if (strcmp(record->format->name, "focus") == 0) {
		desktop->focus_pid = record->pid;
		desktop->focus_changes++;
	}
	for (int i = 0; i < PROGRAMS && strcmp(record->format->name, "frame") == 0; i++) {
		if (record->pid != desktop->pids[i])
			continue;
		memcpy(&frame_ns,
		       (const char *)record->data +
			       record_format_field(record->format, "frame_ns")->offset,
		       sizeof(frame_ns));
		desktop->counts[i]++;
		desktop->longest_ns[i] = max_i64(desktop->longest_ns[i], frame_ns);
		desktop->tid = record->tid;
	}
}

static void take_call(void *context, const struct record *record)
{
	assert_true(frames_take_record(((struct desktop *)context)->frames, record));
}

static void pass(struct desktop *desktop, int64_t seconds)
{
	for (int64_t ms = 1; ms <= seconds * 1000; ms++) {
		desktop->now_ns += NS_PER_MS;
		for (int i = 0; i < PROGRAMS; i++) {
			if (desktop->periods_ms[i] && ms % desktop->periods_ms[i] == 0)
				own_event_put(&(struct record_sink){ take_call, desktop },
					      &(struct event){
						      .kind = EVENT_PRESENT,
						      .time_ns = desktop->now_ns,
						      .pid = desktop->pids[i],
						      .tid = desktop->pids[i] + 1,
						      .present = { PRESENT_PROTOCOL_WAYLAND, 3 } });
		}
		if (ms % 500 == 0)
			frames_collect(desktop->frames, desktop->now_ns,
				       &(struct record_sink){ take_result, desktop });
	}
}

TEST(the_game_is_chosen_over_a_faster_browser_and_a_video_and_stays_through_loading)
{
	struct desktop desktop;

	open_desktop(&desktop, false);
	desktop.periods_ms[BROWSER] = desktop.periods_ms[XWAYLAND] = 5;
	pass(&desktop, 2);
	assert_int_equal(desktop.focus_pid, desktop.pids[BROWSER]);

	desktop.periods_ms[GAME] = 20;
	pass(&desktop, 1);
	assert_int_equal(desktop.focus_pid, desktop.pids[GAME]);

	desktop.periods_ms[GAME] = 0;
	pass(&desktop, 10);
	desktop.periods_ms[GAME] = 20;
	desktop.periods_ms[UNKNOWN_PLAYER] = 40;
	pass(&desktop, 5);
	desktop.periods_ms[GAME] = 100;
	pass(&desktop, 2);
	desktop.periods_ms[GAME] = 20;
	pass(&desktop, 5);
	assert_int_equal(desktop.focus_changes, 2);
	assert_int_equal(desktop.counts[UNKNOWN_PLAYER] + desktop.counts[XWAYLAND], 0);
	assert_int_equal(desktop.longest_ns[GAME], 10020 * NS_PER_MS);
	close_desktop(&desktop);
}

TEST(a_game_takes_over_from_an_unknown_video_player)
{
	struct desktop desktop;

	open_desktop(&desktop, false);
	desktop.periods_ms[UNKNOWN_PLAYER] = 40;
	pass(&desktop, 2);
	desktop.periods_ms[GAME] = 10;
	pass(&desktop, 4);
	assert_int_equal(desktop.focus_pid, desktop.pids[GAME]);
	close_desktop(&desktop);
}

TEST(a_chosen_game_counts_from_its_first_frame_and_nobody_else_does)
{
	struct followed_game games[FOLLOWED_GAME_LIMIT];
	struct desktop desktop;

	open_desktop(&desktop, true);
	desktop.periods_ms[GAME] = 20;
	desktop.periods_ms[UNKNOWN_PLAYER] = 5;
	pass(&desktop, 4);
	assert_int_equal(desktop.counts[GAME], 199);
	assert_int_equal(desktop.counts[UNKNOWN_PLAYER], 0);
	assert_int_equal(desktop.tid, desktop.pids[GAME] + 1);
	assert_int_equal(frames_list_games(desktop.frames, games), 1);
	assert_true(games[0].is_in_frame && games[0].last_frame_end_ns == desktop.now_ns);
	close_desktop(&desktop);
}

TEST(turning_to_another_program_is_no_frame)
{
	struct desktop desktop;

	open_desktop(&desktop, true);
	desktop.periods_ms[GAME] = 20;
	pass(&desktop, 3);
	desktop.periods_ms[GAME] = 0;
	desktop.periods_ms[BROWSER] = 100;
	pass(&desktop, 5);
	desktop.periods_ms[GAME] = 20;
	pass(&desktop, 1);
	assert_int_equal(desktop.longest_ns[GAME], 20 * NS_PER_MS);
	assert_int_equal(desktop.counts[GAME], 149 + 49);
	close_desktop(&desktop);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			the_game_is_chosen_over_a_faster_browser_and_a_video_and_stays_through_loading),
		cmocka_unit_test(a_game_takes_over_from_an_unknown_video_player),
		cmocka_unit_test(a_chosen_game_counts_from_its_first_frame_and_nobody_else_does),
		cmocka_unit_test(turning_to_another_program_is_no_frame),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
