/* The input is a game's map of its memory, and also the library files that such a map can name. */
#include "overlay/input/paths/libraries.h"
#include "overlay/input/setup/software.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const files[] = {
	"7/maps",
	"7/root/ntdll.so",
	"7/root/libvulkan_radeon.so",
};

static void read_both_ways(const char *procfs)
{
	static const struct path_reply reply = { .sample_count = 1,
						 .samples = { { .page = 4096 } } };
	struct libraries libraries = { 0 };
	struct map versions = { 0 };

	libraries_cover(&libraries, procfs, 7, &reply, NS_PER_S);
	libraries_name(&libraries, 4096);
	libraries_finish(&libraries);
	software_find(procfs, 7, &versions);
	for (size_t i = 0; i < versions.capacity; i++)
		free(versions.slots[i].value);
	map_finish(&versions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char procfs[] = "/dev/shm/fuzz-maps-XXXXXX";
	int top = mkdtemp(procfs) ? open(procfs, O_PATH) : -1;

	if (mkdirat(top, "7", 0700) != 0 || mkdirat(top, "7/root", 0700) != 0)
		abort();
	for (size_t i = 0; i < ARRAY_LENGTH(files); i++) {
		int fd = openat(top, files[i], O_WRONLY | O_CREAT, 0600);

		if (write(fd, data, size) != (ssize_t)size)
			abort();
		close(fd);
	}
	read_both_ways(procfs);
	for (size_t i = 0; i < ARRAY_LENGTH(files); i++)
		unlinkat(top, files[i], 0);
	unlinkat(top, "7/root", AT_REMOVEDIR);
	unlinkat(top, "7", AT_REMOVEDIR);
	close(top);
	rmdir(procfs);
	return 0;
}
