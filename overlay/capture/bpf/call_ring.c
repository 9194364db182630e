#include "call_ring.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STRIDE = BPF_RINGBUF_HDR_SZ + sizeof(struct call_sample) };

_Static_assert(STRIDE % 8 == 0, "the kernel adds no padding");

void call_ring_init(struct call_ring *ring, size_t size)
{
	size_t page = memory_page_size();
	int fd;

	/* Before Linux 5.11 it counts as locked memory. */
	while ((fd = bpf_map_create(BPF_MAP_TYPE_RINGBUF, "ring", 0, 0, (uint32_t)size, NULL)) ==
		       -EPERM &&
	       size > page)
		size /= 2;
	*ring = (struct call_ring){ .fd = -1, .error = -fd };
	if (fd < 0)
		return;

	void *ours = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	uint8_t *theirs = ours == MAP_FAILED ? MAP_FAILED
					     : mmap(NULL, page + 2 * size, PROT_READ, MAP_SHARED,
						    fd, (off_t)page);

	if (theirs != MAP_FAILED) {
		*ring = (struct call_ring){
			fd, 0, size, ours, (const void *)theirs, theirs + page
		};
		return;
	}
	ring->error = errno;
	if (ours != MAP_FAILED)
		munmap(ours, page);
	close(fd);
}

void call_ring_finish(struct call_ring *ring)
{
	if (!ring->data)
		return;
	munmap(ring->consumed, memory_page_size());
	munmap((void *)ring->produced, memory_page_size() + 2 * ring->size);
	close(ring->fd);
	*ring = (struct call_ring){ .fd = -1 };
}

static unsigned long load_produced(const struct call_ring *ring)
{
	return __atomic_load_n(ring->produced, __ATOMIC_ACQUIRE);
}

bool call_ring_is_filling(const struct call_ring *ring)
{
	return ring->data && load_produced(ring) - *ring->consumed >=
				     ring->size / CALL_RING_WATERMARK_DIVISOR / 2;
}

bool call_ring_drain(struct call_ring *ring,
		     void (*take)(void *context, const struct call_sample *sample), void *context)
{
	if (!ring->data)
		return true;

	unsigned long at = *ring->consumed, end = load_produced(ring);

	for (; at != end; at += STRIDE) {
		const uint8_t *header = ring->data + (at & (ring->size - 1));
		struct call_sample sample;

		if (__atomic_load_n((const uint32_t *)header, __ATOMIC_ACQUIRE) &
		    BPF_RINGBUF_BUSY_BIT)
			break;
		memcpy(&sample, header + BPF_RINGBUF_HDR_SZ, sizeof(sample));
		take(context, &sample);
	}
	__atomic_store_n(ring->consumed, at, __ATOMIC_RELEASE);
	return at == end;
}
