#include "jobs.h"

#include <stdlib.h>

void jobs_init(struct jobs *jobs)
{
	*jobs = (struct jobs){ 0 };
	list_init(&jobs->in_flight);
	list_init(&jobs->spare);
}

static void free_all(struct list *head)
{
	for (struct list *link = head->next, *next; link != head; link = next) {
		next = link->next;
		free(CONTAINER_OF(link, struct job, link));
	}
}

void jobs_finish(struct jobs *jobs)
{
	free_all(&jobs->in_flight);
	free_all(&jobs->spare);
	for (int handle = 0; handle < JOB_HANDLE_COUNT; handle++)
		map_finish(&jobs->by_handle[handle]);
}

struct job *job_add(struct jobs *jobs, uint64_t key)
{
	struct job *job;

	if (jobs->count == JOB_LIMIT)
		job_remove(jobs, CONTAINER_OF(jobs->in_flight.next, struct job, link));
	if (list_is_empty(&jobs->spare)) {
		job = allocate(1, sizeof(*job));
	} else {
		job = CONTAINER_OF(jobs->spare.previous, struct job, link);
		list_remove(&job->link);
	}
	*job = (struct job){ .key = key };
	list_append(&jobs->in_flight, &job->link);
	jobs->count++;
	return job;
}

void job_remove(struct jobs *jobs, struct job *job)
{
	for (int handle = 0; handle < JOB_HANDLE_COUNT; handle++)
		job_unlink(jobs, job, (enum job_handle)handle);
	list_move_to_end(&jobs->spare, &job->link);
	jobs->count--;
}

void job_link(struct jobs *jobs, struct job *job, enum job_handle handle, uint64_t value)
{
	if (job_has(job, handle) && job->handles[handle] == value)
		return;

	struct job *earlier = job_find(jobs, handle, value);

	if (earlier)
		job_unlink(jobs, earlier, handle);
	job_unlink(jobs, job, handle);
	map_put(&jobs->by_handle[handle], value, job);
	job->handles[handle] = value;
	job->handle_bits |= 1U << handle;
}

void job_unlink(struct jobs *jobs, struct job *job, enum job_handle handle)
{
	if (!job_has(job, handle))
		return;
	map_remove(&jobs->by_handle[handle], job->handles[handle]);
	job->handle_bits &= ~(1U << handle);
}
