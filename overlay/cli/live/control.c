#include "control.h"

#include "../options/options.h"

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

/* Sends `word` to each socket in the folder, and removes those that killed overlays left. */
static struct delivery deliver(const struct folder *folder, const char *word)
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
		} else if (!word || send(fd, word, strlen(word), MSG_NOSIGNAL) >= 0) {
			delivery.reached++;
		} else {
			delivery.stuck++;
		}
		close(fd);
	}
	closedir(entries);
	return delivery;
}

bool control_send(enum action action, struct error *error)
{
	struct folder folder = { "" };

	if (!find_folder(&folder, error))
		return false;

	struct delivery delivery = deliver(&folder, action_words[action]);

	if (delivery.reached)
		return true;
	if (delivery.stuck)
		return error_set(error, "the overlay is not listening: is it stopped?");
	return error_set(error, "no overlay is running for this user: start gpu-overlay first");
}

static bool bind_in(struct control *control, const struct folder *folder)
{
	char name[SOCKET_NAME_SIZE];

	deliver(folder, NULL);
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

uint32_t control_take(int fd)
{
	char word[32];
	ssize_t size = recv(fd, word, sizeof(word), MSG_DONTWAIT);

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
