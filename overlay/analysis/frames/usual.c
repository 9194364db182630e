#include "usual.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static size_t find_part(const struct usual *usual, enum cause cause, const char *culprit)
{
	size_t i = 0;

	while (i < usual->part_count &&
	       (usual->parts[i].cause != cause || strcmp(usual->parts[i].culprit, culprit) != 0))
		i++;
	return i;
}

/* When the table is full, the smallest part makes way. */
static struct usual_part *place_for(struct usual *usual, enum cause cause, const char *culprit)
{
	size_t place = find_part(usual, cause, culprit);

	if (place < usual->part_count)
		return &usual->parts[place];
	if (place < USUAL_PART_LIMIT) {
		usual->part_count++;
	} else {
		place = 0;
		for (size_t i = 1; i < USUAL_PART_LIMIT; i++)
			place = usual->parts[i].ns < usual->parts[place].ns ? i : place;
	}
	usual->parts[place] = (struct usual_part){ .cause = cause };
	snprintf(usual->parts[place].culprit, NAME_SIZE, "%s", culprit);
	return &usual->parts[place];
}

void usual_add(struct usual *usual, const struct parts *parts, int32_t game_pid, double memory)
{
	usual->frames = usual->frames * memory + 1;
	for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
		usual->ns[cause] *= memory;
	for (size_t i = 0; i < usual->part_count; i++)
		usual->parts[i].ns *= memory;
	for (size_t i = 0; i < parts->count; i++) {
		const struct part *part = &parts->items[i];

		usual->ns[part->cause] += (double)part->ns;
		place_for(usual, part->cause, part_culprit(part, game_pid))->ns += (double)part->ns;
	}
}

static double mean(const struct usual *usual, double sum)
{
	return usual->frames > 0 ? sum / usual->frames : 0;
}

struct frame_budget usual_budget(const struct usual *usual)
{
	struct frame_budget budget = { .frames = llround(usual->frames) };
	double most_ns = 0;

	for (size_t cause = 0; cause < CAUSE_COUNT; cause++) {
		budget.ns[cause] = llround(mean(usual, usual->ns[cause]));
		budget.frame_ns = add_saturating(budget.frame_ns, budget.ns[cause]);
	}
	for (size_t i = 0; i < usual->part_count; i++) {
		const struct usual_part *part = &usual->parts[i];

		if (part->cause == CAUSE_CPU && part->ns > most_ns) {
			most_ns = part->ns;
			snprintf(budget.busiest_thread, THREAD_NAME_SIZE, "%.*s",
				 THREAD_NAME_SIZE - 1, part->culprit);
		}
	}
	return budget;
}

/*
 * A frame whose work overruns the refresh by a little then waits for the next one. That wait is
 * the result of the miss, and not its cause. A game that hardly waits has no refresh to miss.
 */
static bool missed_a_refresh(const struct usual *usual, const double ns[CAUSE_COUNT],
			     int64_t usual_ns)
{
	double work_ns = 0, usual_work_ns = 0;

	for (size_t cause = 0; cause < CAUSE_COUNT; cause++) {
		if (cause != CAUSE_DISPLAY) {
			work_ns += ns[cause];
			usual_work_ns += mean(usual, usual->ns[cause]);
		}
	}
	return mean(usual, usual->ns[CAUSE_DISPLAY]) >= 0.05 * (double)usual_ns &&
	       work_ns >= 0.75 * (double)usual_ns &&
	       work_ns - usual_work_ns >= 0.05 * (double)usual_ns;
}

static enum cause find_cause(const struct usual *usual, const struct parts *parts, int64_t usual_ns)
{
	double ns[CAUSE_COUNT] = { 0 }, most = -INFINITY;
	enum cause found = CAUSE_UNKNOWN;

	for (size_t i = 0; i < parts->count; i++)
		ns[parts->items[i].cause] += (double)parts->items[i].ns;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		double growth = ns[cause] - mean(usual, usual->ns[cause]);

		if (cause == CAUSE_DISPLAY && missed_a_refresh(usual, ns, usual_ns))
			growth -= (double)usual_ns;
		if (ns[cause] > 0 && growth > most) {
			most = growth;
			found = cause;
		}
	}
	return found;
}

/* After a slow start or a loading screen, the sample still holds frames far longer than today's. */
static struct usual shrink_to(const struct usual *sample, int64_t usual_ns)
{
	struct usual usual = *sample;
	double total_ns = 0;

	for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
		total_ns += usual.ns[cause];
	if (usual_ns > 0)
		usual.frames = fmax(usual.frames, total_ns / (double)usual_ns);
	return usual;
}

size_t usual_find_growth(const struct usual *sample, const struct parts *parts, int32_t game_pid,
			 int64_t usual_ns)
{
	struct usual usual = shrink_to(sample, usual_ns);
	enum cause cause = find_cause(&usual, parts, usual_ns);
	double most = -INFINITY;
	size_t found = 0;

	for (size_t i = 0; i < parts->count; i++) {
		const struct part *part = &parts->items[i];

		if (part->cause != cause)
			continue;

		size_t place = find_part(&usual, cause, part_culprit(part, game_pid));
		double growth =
			(double)part->ns -
			(place < usual.part_count ? mean(&usual, usual.parts[place].ns) : 0);

		if (growth > most) {
			most = growth;
			found = i;
		}
	}
	return found;
}
