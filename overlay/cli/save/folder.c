#include "folder.h"

#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *home(void)
{
	const char *path = getenv("HOME");

	return path ? path : "";
}

/* user-dirs.dirs(5) allows "$HOME/path" and "/path", with the shell's backslashes. */
static int take_pictures_line(void *context, const char *section, const char *key,
			      const char *value)
{
	static const char in_home[] = "\"$HOME";
	char *path = context;
	size_t length = 0;

	(void)section;
	if (strcmp(key, "XDG_PICTURES_DIR") != 0 || !value || value[0] != '"')
		return 1;
	if (strncmp(value, in_home, strlen(in_home)) == 0) {
		length = strnlen(home(), PATH_MAX - 1);
		memcpy(path, home(), length);
		value += strlen(in_home);
	} else {
		value++;
	}
	for (; *value && *value != '"' && length < PATH_MAX - 1; value++) {
		if (value[0] == '\\' && value[1])
			value++;
		path[length++] = *value;
	}
	path[length] = '\0';
	return 1;
}

static bool find_pictures(char path[PATH_MAX])
{
	const char *config = getenv("XDG_CONFIG_HOME");
	char list[PATH_MAX];
	struct stat status;

	if (config && config[0] == '/')
		snprintf(list, sizeof(list), "%s/user-dirs.dirs", config);
	else
		snprintf(list, sizeof(list), "%s/.config/user-dirs.dirs", home());
	path[0] = '\0';
	ini_parse(list, take_pictures_line, path);
	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* As `mkdir -p`, for a path that ends in a slash. */
static bool make_folders(char *path)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';

		bool exists = mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST;

		*slash = '/';
		if (!exists)
			return false;
	}
	return true;
}

bool folder_prepare(char folder[PATH_MAX], const char *chosen, struct error *error)
{
	char pictures[PATH_MAX], inside[PATH_MAX + 2];

	if (!chosen)
		chosen = find_pictures(pictures) ? pictures : ".";
	/* The slash makes a plain file fail with "Not a directory". */
	snprintf(inside, sizeof(inside), "%s/", chosen);
	if ((access(inside, F_OK) == 0 || (errno == ENOENT && make_folders(inside))) &&
	    access(inside, W_OK | X_OK) == 0 && realpath(inside, folder))
		return true;
	return error_set(error, "cannot write in %s: %s; choose a folder with --output-dir", chosen,
			 strerror(errno));
}
