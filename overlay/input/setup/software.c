#include "software.h"

#include "common/attribute.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VERSION_SIZE = 64, CHUNK_SIZE = 1 << 16, FILE_SIZE_LIMIT = 1 << 27, PROTON_DEPTH = 6 };

/* Other libraries of Mesa are named by their files, as in "radeonsi_dri.so". */
static const struct {
	const char *file, *name;
} vulkan_drivers[] = {
	{ "libvulkan_radeon.so", "RADV" },       { "libvulkan_intel.so", "ANV" },
	{ "libvulkan_intel_hasvk.so", "HasVK" }, { "libvulkan_nouveau.so", "NVK" },
	{ "libvulkan_lvp.so", "lavapipe" },      { "libvulkan_freedreno.so", "Turnip" },
	{ "libvulkan_panfrost.so", "PanVK" },    { "libvulkan_broadcom.so", "V3DV" },
	{ "libvulkan_asahi.so", "Honeykrisp" },  { "libvulkan_virtio.so", "Venus" },
};

struct search {
	int root; /* the process's own, which in a container is not ours */
	struct map *versions;
	struct line mesa_version, mesa_drivers, others, wine;
};

/* Whether it begins like "24.0.5", and ends within VERSION_SIZE. If so, it is cut to that. */
static bool cut_version(char *text, int least_dots)
{
	size_t length = 0;
	int dots = 0;

	for (; text[length] == '.' || (text[length] >= '0' && text[length] <= '9'); length++)
		dots += text[length] == '.';
	if (!length || dots < least_dots || text[0] == '.' || text[length - 1] == '.')
		return false;
	/* A distribution's or a fork's suffix: "-1ubuntu1", "-devel (git-1a2b3c)", " (Staging)". */
	length += strspn(text + length, "0123456789.-+~_abcdefghijklmnopqrstuvwxyz");

	size_t remark = strcspn(text + length, ")%\n");

	if (has_prefix(text + length, " (") && text[length + remark] == ')')
		length += remark + 1;
	text[length] = '\0';
	return true;
}

/* The version after the first `marker` that has one. Chunks overlap, so that none is split. */
static struct line scan_file(int fd, const char *marker, int least_dots)
{
	size_t overlap = strlen(marker) + VERSION_SIZE;
	char *chunk = allocate(CHUNK_SIZE + overlap, 1), version[VERSION_SIZE];
	struct line line = { "" };
	ssize_t size;

	for (off_t offset = 0; !line.text[0] && offset < FILE_SIZE_LIMIT &&
			       (size = pread(fd, chunk, CHUNK_SIZE + overlap - 1, offset)) > 0;
	     offset += CHUNK_SIZE) {
		const char *at = chunk, *end = chunk + size;

		chunk[size] = '\0';
		while (!line.text[0] &&
		       (at = memmem(at, (size_t)(end - at), marker, strlen(marker))) &&
		       at < chunk + CHUNK_SIZE) {
			at += strlen(marker);
			copy_text(version, sizeof(version), at);
			if (cut_version(version, least_dots))
				line_add(&line, "", "%s", version);
		}
	}
	free(chunk);
	return line;
}

/* Neither Mesa nor Wine has a file that states its version, but both compile it into a string. */
static struct line version_in(struct search *search, const char *path, const char *marker,
			      int least_dots)
{
	int fd = openat(search->root, path + 1, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct line *known = NULL;
	struct stat status;

	if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
		const uint64_t identity[] = { status.st_dev, status.st_ino,
					      (uint64_t)status.st_ctime };
		uint64_t key = map_key_of_bytes(identity, sizeof(identity));

		known = map_get(search->versions, key);
		if (!known) {
			known = allocate(1, sizeof(*known));
			*known = scan_file(fd, marker, least_dots);
			map_put(search->versions, key, known);
		}
	}
	if (fd >= 0)
		close(fd);
	return known ? *known : (struct line){ "" };
}

static void add_once(struct line *list, const char *name)
{
	if (!strstr(list->text, name))
		line_add(list, ", ", "%s", name);
}

static void add_mesa(struct search *search, const char *path, const char *name)
{
	add_once(&search->mesa_drivers, name);
	if (!search->mesa_version.text[0] && path)
		search->mesa_version = version_in(search, path, "Mesa ", 2);
}

/* Proton's top folder has its script, and a file such as "1718113221 proton-9.0-2". */
static struct line proton_version(int root, const char *path)
{
	char folder[PATH_MAX], text[VERSION_SIZE], *slash;
	struct line line = { "" };

	copy_text(folder, sizeof(folder), path + 1);
	for (int i = 0; i < PROTON_DEPTH && !line.text[0] && (slash = strrchr(folder, '/')); i++) {
		*slash = '\0';

		int top = folder_open(root, folder);

		if (attribute_exists(top, "proton") &&
		    attribute_text(top, "version", text, sizeof(text)))
			line_add(&line, "", "%s", text + strspn(text, "0123456789 "));
		folder_close(top);
	}
	return line;
}

static void add_wine(struct search *search, const char *path)
{
	struct line version = path ? version_in(search, path, "wine-", 1) : (struct line){ "" };

	search->wine = path ? proton_version(search->root, path) : (struct line){ "" };
	line_add(&search->wine, ", ", "Wine %s",
		 version.text[0] ? version.text : "of unknown version");
}

static bool matches(const char *pattern, const char *file)
{
	return fnmatch(pattern, file, 0) == 0;
}

/* `path` is NULL for a file that an upgrade has replaced: the new one's version would be wrong. */
static void add_library(struct search *search, const char *path, const char *file)
{
	struct line name = { "" };

	for (size_t i = 0; i < ARRAY_LENGTH(vulkan_drivers); i++) {
		if (strcmp(file, vulkan_drivers[i].file) == 0)
			add_mesa(search, path, vulkan_drivers[i].name);
	}
	if (matches("libgallium-[0-9]*.so", file)) {
		const char *version = file + strlen("libgallium-");

		line_add(&name, "", "%.*s", (int)(strlen(version) - strlen(".so")), version);
		search->mesa_version = name;
		add_mesa(search, path, "Gallium");
	} else if (matches("*_dri.so", file) && !matches("libdril*", file)) {
		line_add(&name, "", "%.*s", (int)(strlen(file) - strlen("_dri.so")), file);
		add_mesa(search, path, name.text);
	} else if (matches("libnvidia-*glcore.so.[0-9]*", file)) {
		line_add(&name, "", "NVIDIA %s", strstr(file, ".so.") + strlen(".so."));
		add_once(&search->others, name.text);
	} else if (matches("amdvlk[36][24].so*", file)) {
		add_once(&search->others, "AMDVLK");
	} else if (strcmp(file, "ntdll.so") == 0 && !search->wine.text[0]) {
		add_wine(search, path);
	}
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH". Each library has one executable mapping. */
static void add_mapping(struct search *search, char *mapping)
{
	char *path = strchr(mapping, '/');

	if (!path || !matches("* r-x? *", mapping))
		return;
	path[strcspn(path, "\n")] = '\0';

	char *file = strrchr(path, '/') + 1, *deleted = strstr(file, " (deleted)");

	if (deleted)
		*deleted = '\0';
	add_library(search, deleted ? NULL : path, file);
}

struct software software_find(const char *procfs, int32_t pid, struct map *versions)
{
	FILE *maps = fopen(path_of("%s/%d/maps", procfs, pid).text, "re");
	struct software found = { { "" }, { "" } };

	if (!maps)
		return found;

	struct search search = { .root = folder_open(AT_FDCWD,
						     path_of("%s/%d/root", procfs, pid).text),
				 .versions = versions };
	char *mapping = NULL;
	size_t capacity = 0;

	while (getline(&mapping, &capacity, maps) > 0)
		add_mapping(&search, mapping);
	free(mapping);
	fclose(maps);
	folder_close(search.root);
	found.graphics = search.others;
	found.wine = search.wine;
	/* Vulkan's loader loads every installed driver, and nothing here tells which one draws. */
	if (search.mesa_drivers.text[0])
		line_add(&found.graphics, "; ", "Mesa %s, with %s loaded",
			 search.mesa_version.text[0] ? search.mesa_version.text
						     : "of unknown version",
			 search.mesa_drivers.text);
	return found;
}
