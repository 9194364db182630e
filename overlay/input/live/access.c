/* Reads the facts that decide whether this user can trace. */
#include "input/capture_access.h"

#include <fnmatch.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The kernel's PROC_PID_INIT_INO. */
#define FIRST_PID_NAMESPACE 0xEFFFFFFCU

static bool read_line(const char *path, char *line, int size)
{
	FILE *file = fopen(path, "re");
	bool has_line = file && fgets(line, size, file);

	if (file)
		fclose(file);
	return has_line;
}

static enum sandbox find_sandbox(void)
{
	char profile[256];

	if (access("/.flatpak-info", F_OK) == 0)
		return SANDBOX_FLATPAK;
	/* Snaps without confinement, such as editors with a terminal in them, are no obstacle. */
	if (read_line("/proc/self/attr/current", profile, sizeof(profile)) &&
	    fnmatch("snap.* (enforce)*", profile, 0) == 0)
		return SANDBOX_SNAP;
	if (access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0 ||
	    access("/run/host/container-manager", F_OK) == 0)
		return SANDBOX_CONTAINER;
	return SANDBOX_NONE;
}

const char *sandbox_name(enum sandbox sandbox)
{
	static const char *const names[] = { [SANDBOX_FLATPAK] = "Flatpak",
					     [SANDBOX_SNAP] = "Snap",
					     [SANDBOX_CONTAINER] = "a container" };

	return names[sandbox];
}

static void read_group(struct capture_access *access, gid_t id)
{
	const struct passwd *user = getpwuid(getuid());
	const struct group *group = getgrgid(id);

	if (!group) {
		snprintf(access->group, sizeof(access->group), "%u", (unsigned)id);
		return;
	}
	snprintf(access->group, sizeof(access->group), "%s", group->gr_name);
	for (char **member = group->gr_mem; user && *member; member++)
		access->is_listed_in_group |= strcmp(*member, user->pw_name) == 0;
}

static void read_program(struct capture_access *access)
{
	cap_t capabilities = cap_get_file(access->program);
	char *text = capabilities ? cap_to_text(capabilities, NULL) : NULL;
	struct statvfs mount;
	struct stat file;

	if (text && strcmp(text, "=") != 0)
		snprintf(access->capabilities, sizeof(access->capabilities), "%s", text);
	cap_free(text);
	cap_free(capabilities);
	access->is_on_nosuid_mount =
		statvfs(access->program, &mount) == 0 && (mount.f_flag & ST_NOSUID);
	if (stat(access->program, &file) == 0) {
		access->is_open_to_all = (file.st_mode & S_IXOTH) != 0;
		read_group(access, file.st_gid);
	}
}

void capture_access_read(struct capture_access *access)
{
	char line[128];
	struct stat namespace;

	access->is_in_pid_namespace = stat("/proc/self/ns/pid", &namespace) == 0 &&
				      namespace.st_ino != FIRST_PID_NAMESPACE;
	access->is_root = getuid() == 0;
	access->sandbox = find_sandbox();
	access->has_no_new_privs = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1;
	access->paranoid = read_line("/proc/sys/kernel/perf_event_paranoid", line, sizeof(line))
				   ? (int)strtol(line, NULL, 10)
				   : PARANOID_UNKNOWN;
	/* "none [integrity] confidentiality" */
	if (read_line("/sys/kernel/security/lockdown", line, sizeof(line)) && strchr(line, '['))
		sscanf(strchr(line, '['), "[%31[a-z]", access->lockdown);
	read_program(access);
}
