#include "scheduler.h"

#include "loader.h"

#include <bpf/btf.h>
#include <errno.h>
#include <scheduler.skel.h>
#include <string.h>
#include <sys/mman.h>

/* In records. At 100,000 a second on one CPU, the largest ring holds more than a second. */
enum { ALL_RINGS = 1 << 20, LARGEST_RING = 1 << 17, SMALLEST_RING = 1 << 13 };

_Static_assert(sizeof(struct sched_record) == 32 && sizeof(struct sched_cpu) == 128,
	       "an mmapped array's values are packed only if their size is a multiple of 8");

static uint32_t ring_size_for(uint32_t cpu_count)
{
	uint32_t size = LARGEST_RING;

	while (size > SMALLEST_RING && (uint64_t)size * cpu_count > ALL_RINGS)
		size /= 2;
	return size;
}

/* Its offset among each CPU's variables, or -1. */
static int64_t find_percpu(const struct btf *btf, const char *name)
{
	int32_t id = btf__find_by_name_kind(btf, ".data..percpu", BTF_KIND_DATASEC);
	const struct btf_type *section = id > 0 ? btf__type_by_id(btf, (uint32_t)id) : NULL;

	for (int i = 0; section && i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *variable = &btf_var_secinfos(section)[i];

		if (strcmp(btf__name_by_offset(btf, btf__type_by_id(btf, variable->type)->name_off),
			   name) == 0)
			return variable->offset;
	}
	return -1;
}

/* From Linux 6.2 to 6.14, x86 kept the count in pcpu_hot, after one pointer. */
static int find_preempt_count(int64_t *distance)
{
	struct btf *btf = btf__load_vmlinux_btf();

	if (!btf)
		return errno;

	int64_t bases = find_percpu(btf, "hrtimer_bases");
	int64_t count = find_percpu(btf, "__preempt_count");
	int64_t hot = find_percpu(btf, "pcpu_hot");

	btf__free(btf);
	if (count < 0 && hot >= 0)
		count = hot + (int64_t)sizeof(uint64_t);
	*distance = count - bases;
#ifdef __x86_64__
	if (bases < 0 || count < 0)
		return EOPNOTSUPP;
#endif
	return 0;
}

static size_t size_of(const struct bpf_map *map)
{
	return (size_t)bpf_map__max_entries(map) * bpf_map__value_size(map);
}

static const void *map_memory(const struct bpf_map *map)
{
	void *memory = mmap(NULL, size_of(map), PROT_READ, MAP_SHARED, bpf_map__fd(map), 0);

	return memory == MAP_FAILED ? NULL : memory;
}

int scheduler_tracer_init(struct scheduler_tracer *tracer, uint32_t caller_uid)
{
	struct sched_rings *rings = &tracer->rings;
	int cpu_count = libbpf_num_possible_cpus();
	int64_t distance = 0;
	int error = cpu_count < 0 ? -cpu_count : loader_prepare();

	*tracer = (struct scheduler_tracer){ 0 };
	if (error || (error = find_preempt_count(&distance)))
		return error;

	struct scheduler_bpf *program = tracer->program = scheduler_bpf__open();

	if (!program)
		return errno;
	rings->cpu_count = (uint32_t)cpu_count;
	rings->size = ring_size_for(rings->cpu_count);
	program->rodata->pid_namespace = loader_pid_namespace();
	program->rodata->ring_size = rings->size;
	program->rodata->caller_uid = caller_uid;
	program->rodata->preempt_count_distance = distance;
	bpf_map__set_max_entries(program->maps.records, rings->size * rings->cpu_count);
	bpf_map__set_max_entries(program->maps.cpus, rings->cpu_count);
	error = loader_load(program->skeleton);
	if (error)
		return error;
	rings->records = map_memory(program->maps.records);
	rings->cpus = map_memory(program->maps.cpus);
	if (!rings->records || !rings->cpus)
		return errno;
	error = -scheduler_bpf__attach(program);
	rings->start_ns = monotonic_ns();
	return error;
}

void scheduler_tracer_finish(struct scheduler_tracer *tracer)
{
	if (tracer->rings.records)
		munmap((void *)tracer->rings.records, size_of(tracer->program->maps.records));
	if (tracer->rings.cpus)
		munmap((void *)tracer->rings.cpus, size_of(tracer->program->maps.cpus));
	scheduler_bpf__destroy(tracer->program);
	*tracer = (struct scheduler_tracer){ 0 };
}
