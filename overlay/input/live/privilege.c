/* Goes back from root to the user who ran sudo, doas or pkexec, and to their desktop session. */
#include "input/live_capture.h"

#include <errno.h>
#include <fnmatch.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ANCESTOR_LIMIT = 32 };

/* What sudo strips, of that which says where the user's display, config and folders are. */
static const char *const session_variables[] = {
	"DISPLAY",     "XAUTHORITY", "WAYLAND_DISPLAY",          "XDG_*",
	"GAMESCOPE_*", "GDK_SCALE",  "DBUS_SESSION_BUS_ADDRESS",
};

/* False if the variable is set to anything but an id. It leaves `id` alone if it is not set. */
static bool read_id(const char *name, uid_t *id, struct error *error)
{
	const char *text = getenv(name);
	char *end;

	if (!text)
		return true;

	unsigned long long number = strtoull(text, &end, 10);

	if (end == text || *end || number >= UINT32_MAX)
		return error_set(error, "cannot give up root, because %s is not a number", name);
	*id = (uid_t)number;
	return true;
}

static bool belongs_to_us(const char *path)
{
	struct stat status;

	return path && stat(path, &status) == 0 && status.st_uid == getuid();
}

static FILE *open_of_process(pid_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", (int)pid, name);
	return fopen(path, "re");
}

static pid_t parent_of(pid_t pid)
{
	FILE *status = open_of_process(pid, "status");
	char line[256];
	pid_t parent = 0;

	while (status && !parent && fgets(line, sizeof(line), status)) {
		if (strncmp(line, "PPid:", strlen("PPid:")) == 0)
			parent = (pid_t)strtol(line + strlen("PPid:"), NULL, 10);
	}
	if (status)
		fclose(status);
	return parent;
}

static void adopt_variable(char *assignment)
{
	char *value = assignment;
	const char *name = strsep(&value, "=");

	for (size_t i = 0; value && i < ARRAY_LENGTH(session_variables); i++) {
		if (fnmatch(session_variables[i], name, 0) == 0)
			setenv(name, value, false);
	}
}

/* The nearest ancestor whose environment the user may read is the shell that they typed in. */
static void adopt_session(void)
{
	FILE *environment = NULL;
	pid_t pid = getppid();
	char *assignment = NULL, runtime_folder[32];
	size_t capacity = 0;

	if (!belongs_to_us(getenv("XDG_RUNTIME_DIR")))
		unsetenv("XDG_RUNTIME_DIR");
	for (int i = 0; !environment && pid > 1 && i < ANCESTOR_LIMIT; i++, pid = parent_of(pid))
		environment = open_of_process(pid, "environ");
	while (environment && getdelim(&assignment, &capacity, '\0', environment) > 0)
		adopt_variable(assignment);
	free(assignment);
	if (environment)
		fclose(environment);
	snprintf(runtime_folder, sizeof(runtime_folder), "/run/user/%u", (unsigned)getuid());
	if (belongs_to_us(runtime_folder))
		setenv("XDG_RUNTIME_DIR", runtime_folder, false);
}

/* Changing the uid clears capabilities, unless whoever started us set a securebit against that. */
static bool clear_capabilities(void)
{
	cap_t none = cap_init();
	bool is_cleared = none && cap_set_proc(none) == 0;

	cap_free(none);
	return is_cleared;
}

/* Someone has made this program setuid, so its environment is the user's and names nobody. */
static bool undo_setuid(struct error *error)
{
	if (setresgid(getgid(), getgid(), getgid()) != 0 ||
	    setresuid(getuid(), getuid(), getuid()) != 0 || !clear_capabilities())
		return error_set(error, "cannot give up root: %s", strerror(errno));
	return true;
}

bool privilege_is_borrowed(void)
{
	return getuid() == 0 && (getenv("SUDO_UID") || getenv("DOAS_USER") || getenv("PKEXEC_UID"));
}

bool privilege_drop(struct error *error)
{
	if (geteuid() != 0)
		return true;
	if (getuid() != 0)
		return undo_setuid(error);

	const char *doas_user = getenv("DOAS_USER");
	const struct passwd *user = doas_user ? getpwnam(doas_user) : NULL;
	uid_t uid = user ? user->pw_uid : 0;

	if (doas_user && !user)
		return error_set(error, "cannot give up root, because DOAS_USER names no user");
	if (!read_id("PKEXEC_UID", &uid, error) || !read_id("SUDO_UID", &uid, error))
		return false;
	if (uid == 0)
		return true;
	user = getpwuid(uid);

	gid_t gid = user ? user->pw_gid : uid;

	if (!read_id("SUDO_GID", &gid, error))
		return false;
	if (user) {
		setenv("HOME", user->pw_dir, true);
		setenv("USER", user->pw_name, true);
		setenv("LOGNAME", user->pw_name, true);
	}
	if ((user ? initgroups(user->pw_name, gid) : setgroups(0, NULL)) != 0 ||
	    setresgid(gid, gid, gid) != 0 || setresuid(uid, uid, uid) != 0 || !clear_capabilities())
		return error_set(error, "cannot give up root and become user %u: %s", (unsigned)uid,
				 strerror(errno));
	adopt_session();
	return true;
}
