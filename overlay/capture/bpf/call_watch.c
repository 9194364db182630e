#include "call_watch.h"

#include "loader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Opened now, since once sealed we can neither open a file nor call bpf(). */
static int open_program_infos(struct call_watch *watch, const struct bpf_object *object)
{
	for (struct bpf_program *program = NULL;
	     (program = bpf_object__next_program(object, program));) {
		char path[64];

		if (!bpf_program__autoload(program))
			continue;
		snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", bpf_program__fd(program));

		int fd = open(path, O_RDONLY | O_CLOEXEC);

		if (fd < 0)
			return errno;
		watch->info_fds[watch->program_count++] = fd;
	}
	return 0;
}

int call_watch_start(struct call_watch *watch, void *owner, struct bpf_object_skeleton *skeleton,
		     const volatile uint64_t *lost_samples, const struct call_ring *ring)
{
	*watch = (struct call_watch){ .skeleton = skeleton,
				      .owner = owner,
				      .lost_samples = lost_samples };

	int error =
		ring->error
			? ring->error
			: -bpf_map__reuse_fd(bpf_object__find_map_by_name(*skeleton->obj, "ring"),
					     ring->fd);

	if (!error)
		error = loader_load(skeleton);
	if (!error)
		error = open_program_infos(watch, *skeleton->obj);
	if (!error)
		error = -bpf_object__attach_skeleton(skeleton);
	if (error)
		call_watch_finish(watch);
	return error;
}

uint64_t call_watch_take_misses(struct call_watch *watch)
{
	static const char key[] = "recursion_misses:";
	uint64_t total = 0, before = watch->misses_told;

	for (size_t i = 0; i < watch->program_count; i++) {
		char text[512] = "";
		ssize_t size = pread(watch->info_fds[i], text, sizeof(text) - 1, 0);
		const char *line = size > 0 ? strstr(text, key) : NULL;

		if (line)
			total += strtoull(line + strlen(key), NULL, 10);
	}
	if (total > before)
		watch->misses_told = total;
	return watch->misses_told - before;
}

uint64_t call_watch_take_lost(struct call_watch *watch)
{
	uint64_t before = watch->lost_told;

	if (watch->lost_samples)
		watch->lost_told = *watch->lost_samples;
	return watch->lost_told - before;
}

void call_watch_finish(struct call_watch *watch)
{
	for (size_t i = 0; i < watch->program_count; i++)
		close(watch->info_fds[i]);
	if (watch->skeleton)
		bpf_object__destroy_skeleton(watch->skeleton);
	free(watch->owner);
	*watch = (struct call_watch){ 0 };
}
