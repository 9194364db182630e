#include "control.h"

#include "../options/options.h"
#include "waiting.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SOCKET_NAME_SIZE = 24 };

struct folder {
	char path[sizeof(((struct sockaddr_un *)NULL)->sun_path) - SOCKET_NAME_SIZE];
};

struct delivery {
	int reached, stuck;
};

/* Room for the one descriptor that a datagram may carry. */
union passed_fd {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static bool claim_folder(struct folder *folder, const char *place)
{
	unsigned int user = geteuid();
	struct stat status;

	if (!place || place[0] != '/' ||
	    snprintf(folder->path, sizeof(folder->path), "%s/gpu-overlay-%u", place, user) >=
		    (int)sizeof(folder->path))
		return false;
	mkdir(folder->path, S_IRWXU);
	return lstat(folder->path, &status) == 0 && S_ISDIR(status.st_mode) &&
	       status.st_uid == user && !(status.st_mode & (S_IRWXG | S_IRWXO));
}

/*
 * Both ends settle on one folder, so that `ctl` never reaches into another session. sudo drops
 * XDG_RUNTIME_DIR, so its usual value comes second.
 */
static bool find_folder(struct folder *folder, struct error *error)
{
	const char *given = getenv("XDG_RUNTIME_DIR");
	char usual[32];

	snprintf(usual, sizeof(usual), "/run/user/%u", (unsigned int)geteuid());
	if (claim_folder(folder, given))
		return true;
	/* After su it is still the other user's, and so as good as unset. */
	if ((!given || access(given, W_OK) != 0) &&
	    (claim_folder(folder, usual) || claim_folder(folder, "/tmp")))
		return true;
	return error_set(error,
			 "`gpu-overlay ctl` cannot work, because %s is not a private folder with a "
			 "short path: remove it, or set XDG_RUNTIME_DIR to another place",
			 folder->path);
}

static bool set_address(struct sockaddr_un *address, const struct folder *folder, const char *name)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	return snprintf(address->sun_path, sizeof(address->sun_path), "%s/%s", folder->path, name) <
	       (int)sizeof(address->sun_path);
}

static int open_socket(void)
{
	return socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static bool send_word(int fd, const char *word, int answer_fd)
{
	union passed_fd passed = { .header = { .cmsg_len = CMSG_LEN(sizeof(int)),
					       .cmsg_level = SOL_SOCKET,
					       .cmsg_type = SCM_RIGHTS } };
	struct msghdr message = { .msg_iov = &(struct iovec){ (void *)word, strlen(word) },
				  .msg_iovlen = 1,
				  .msg_control = &passed,
				  .msg_controllen = answer_fd < 0 ? 0 : sizeof(passed) };

	memcpy(passed.bytes + CMSG_LEN(0), &answer_fd, sizeof(answer_fd));
	return sendmsg(fd, &message, MSG_NOSIGNAL) >= 0;
}

/* Sends `word` to each socket in the folder, and removes those that killed overlays left. */
static struct delivery deliver(const struct folder *folder, const char *word, int answer_fd)
{
	struct delivery delivery = { 0 };
	DIR *entries = opendir(folder->path);

	if (!entries)
		return delivery;
	for (const struct dirent *entry; (entry = readdir(entries));) {
		struct sockaddr_un address;
		struct stat status;

		if (!set_address(&address, folder, entry->d_name) ||
		    lstat(address.sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
			continue;

		int fd = open_socket();

		if (fd < 0)
			break;
		if (connect(fd, (struct sockaddr *)&address, sizeof(address)) != 0) {
			if (errno == ECONNREFUSED)
				unlink(address.sun_path);
		} else if (!word || send_word(fd, word, answer_fd)) {
			delivery.reached++;
		} else {
			delivery.stuck++;
		}
		close(fd);
	}
	closedir(entries);
	return delivery;
}

/* Returns how many overlays took it; if none did, the error is set. */
static int send_action(enum action action, int answer_fd, struct error *error)
{
	struct folder folder = { "" };

	if (!find_folder(&folder, error))
		return 0;

	struct delivery delivery = deliver(&folder, action_words[action], answer_fd);

	if (!delivery.reached && delivery.stuck)
		error_set(error, "the overlay is not listening: is it stopped?");
	else if (!delivery.reached)
		error_set(error, "no overlay is running for this user: start gpu-overlay first");
	return delivery.reached;
}

bool control_send(enum action action, struct error *error)
{
	return send_action(action, -1, error) > 0;
}

static struct control_outcome await_outcome(int fd, int64_t deadline_ns)
{
	struct control_outcome outcome = { 0 };
	struct pollfd answer = readable(fd);

	if (!wait_until(&answer, 1, deadline_ns))
		error_set(&outcome.message, "the overlay has not answered: is it stopped?");
	else if (recv(fd, &outcome, sizeof(outcome), 0) != sizeof(outcome))
		outcome = (struct control_outcome){ false,
						    { "the overlay ended before it was done" } };
	outcome.message.text[sizeof(outcome.message.text) - 1] = '\0';
	return outcome;
}

bool control_ask(enum action action, int64_t timeout_ns,
		 void (*tell)(const struct control_outcome *outcome))
{
	struct control_outcome outcome = { 0 };
	int64_t deadline_ns = deadline_after(timeout_ns);
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
		error_set(&outcome.message, "cannot make a socket: %s", strerror(errno));
		tell(&outcome);
		return false;
	}

	int overlays = send_action(action, ends[1], &outcome.message);
	bool is_done = overlays > 0;

	close(ends[1]);
	if (!is_done)
		tell(&outcome);
	for (int i = 0; i < overlays; i++) {
		outcome = await_outcome(ends[0], deadline_ns);
		tell(&outcome);
		is_done &= outcome.is_done;
	}
	close(ends[0]);
	return is_done;
}

void control_answer(int answer_fd, const struct control_outcome *outcome)
{
	send(answer_fd, outcome, sizeof(*outcome), MSG_DONTWAIT | MSG_NOSIGNAL);
	close(answer_fd);
}

static bool bind_in(struct control *control, const struct folder *folder)
{
	char name[SOCKET_NAME_SIZE];

	deliver(folder, NULL, -1);
	/* Overlays in two sandboxes can have one pid. */
	snprintf(name, sizeof(name), "%d-%" PRIx32, (int)getpid(), (uint32_t)monotonic_ns());
	return set_address(&control->address, folder, name) &&
	       bind(control->fd, (struct sockaddr *)&control->address, sizeof(control->address)) ==
		       0;
}

bool control_open(struct control *control, struct error *error)
{
	struct folder folder = { "" };

	control->fd = -1;
	if (!find_folder(&folder, error))
		return false;
	control->fd = open_socket();
	if (control->fd >= 0 && bind_in(control, &folder))
		return true;
	error_set(error, "`gpu-overlay ctl` cannot work without a socket in %s: %s", folder.path,
		  strerror(errno));
	if (control->fd >= 0)
		close(control->fd);
	control->fd = -1;
	return false;
}

void control_close(struct control *control)
{
	if (control->fd < 0)
		return;
	unlink(control->address.sun_path);
	close(control->fd);
	control->fd = -1;
}

uint32_t control_take(int fd, int *answer_fd)
{
	char word[32];
	union passed_fd passed = { 0 };
	struct msghdr message = { .msg_iov = &(struct iovec){ word, sizeof(word) },
				  .msg_iovlen = 1,
				  .msg_control = &passed,
				  .msg_controllen = CMSG_LEN(sizeof(int)) };
	ssize_t size = recvmsg(fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

	*answer_fd = -1;
	if (passed.header.cmsg_type == SCM_RIGHTS &&
	    passed.header.cmsg_len == CMSG_LEN(sizeof(int)))
		memcpy(answer_fd, passed.bytes + CMSG_LEN(0), sizeof(*answer_fd));
	/* As `echo` sends it. */
	if (size > 0 && word[size - 1] == '\n')
		size--;
	for (int action = 0; action < ACTION_COUNT; action++) {
		if (size == (ssize_t)strlen(action_words[action]) &&
		    memcmp(word, action_words[action], (size_t)size) == 0)
			return 1U << action;
	}
	return 0;
}
