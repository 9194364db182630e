#include "game_end.h"

#include "waiting.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define LOOK_PERIOD_NS (500 * NS_PER_MS)
#define IDLE_TIMEOUT_NS (4 * NS_PER_S)

void game_end_init(struct game_end *end, int fd)
{
	*end = (struct game_end){ .fd = fd, .wake_ns = NEVER };
	if (fd >= 0)
		send(fd, "", 1, MSG_NOSIGNAL);
}

void game_end_finish(struct game_end *end)
{
	snapshot_destroy(end->at_command_end);
	game_end_init(end, -1);
}

bool game_end_hear(struct game_end *end)
{
	char byte;

	if (read(end->fd, &byte, 1) > 0)
		end->wake_ns = end->work_seen_ns = monotonic_ns();
	else
		game_end_finish(end);
	return end->fd < 0;
}

/* A number that grows whenever the client draws or uses the GPU. */
static int64_t work_of(const struct client_figures *client)
{
	int64_t work = max_i64(client->frames, 0) + max_i64(client->requests, 0) +
		       max_i64(client->blocked_ns, 0);

	for (size_t i = 0; i < client->engine_count; i++)
		work += max_i64(client->engines[i].busy_ns, 0);
	return work;
}

static int64_t earlier_work_of(const struct client_figures *client, const struct snapshot *earlier)
{
	for (size_t i = 0; i < earlier->client_count; i++) {
		if (earlier->clients[i].label.id == client->label.id)
			return work_of(&earlier->clients[i]);
	}
	return 0;
}

/* Without privilege, the analysis hears of no exits. */
static bool is_running(int32_t pid)
{
	return pid > 0 && (kill(pid, 0) == 0 || errno == EPERM);
}

static void look_for_game(struct game_end *end, struct account *account)
{
	struct snapshot *total = account_take_total(account);
	int64_t work = 0;

	if (!end->at_command_end)
		end->at_command_end = total;
	end->game_pid = 0;
	for (size_t i = 0; i < total->client_count; i++) {
		const struct client_figures *client = &total->clients[i];

		if (!client->is_chosen)
			continue;
		work += work_of(client);
		if (!client->has_exited && is_running(client->label.pid) &&
		    work_of(client) > earlier_work_of(client, end->at_command_end))
			end->game_pid = client->label.pid;
	}
	if (work != end->work || end->game_pid)
		end->work_seen_ns = monotonic_ns();
	end->work = work;
	if (total != end->at_command_end)
		snapshot_destroy(total);
}

bool game_end_update(struct game_end *end, struct feed *feed, struct account *account)
{
	if (end->wake_ns != NEVER && monotonic_ns() >= end->wake_ns) {
		end->wake_ns = deadline_after(LOOK_PERIOD_NS);
		if (is_running(end->game_pid)) {
			end->work_seen_ns = monotonic_ns();
			return false;
		}
		end->is_looking = true;
		if (feed->ops->catch_up)
			feed->ops->catch_up(feed);
	}
	if (!end->is_looking || feed->is_catching_up)
		return false;
	end->is_looking = false;
	look_for_game(end, account);
	if (monotonic_ns() - end->work_seen_ns < IDLE_TIMEOUT_NS)
		return false;
	complain("measuring ends: what the command left running neither draws nor uses the GPU");
	game_end_finish(end);
	return true;
}
