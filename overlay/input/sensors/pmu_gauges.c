#include "pmu_gauges.h"

#include "common/attribute.h"
#include "common/pmu_open.h"

#include <errno.h>
#include <fnmatch.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum divisor {
	PER_SECOND,
	PER_READ,         /* xe adds the current frequency each time that it is read */
	PER_NEXT_COUNTER, /* an engine's active ticks, of its total ticks */
};

/* A gauge is growth * factor * the event's own scale / divisor. The first match counts. */
static const struct rule {
	const char *pattern;
	enum gauge_kind kind;
	enum divisor divisor;
	double factor;
	bool is_per_engine;
} rules[] = {
	{ "*-busy", GAUGE_BUSY, PER_SECOND, SHARE_WHOLE / 1e9, true },
	{ "*-wait", GAUGE_WAIT, PER_SECOND, SHARE_WHOLE / 1e9, true },
	{ "*-sema", GAUGE_SEMAPHORE, PER_SECOND, SHARE_WHOLE / 1e9, true },
	{ "actual-frequency*", GAUGE_FREQUENCY, PER_SECOND, 1, false },
	{ "requested-frequency*", GAUGE_REQUESTED_FREQUENCY, PER_SECOND, 1, false },
	{ "rc6-residency*", GAUGE_RC6, PER_SECOND, SHARE_WHOLE / 1e9, false },
	{ "interrupts", GAUGE_INTERRUPTS, PER_SECOND, 1, false },
	{ "*-active-ticks", GAUGE_BUSY, PER_NEXT_COUNTER, SHARE_WHOLE, true },
	{ "gt-actual-frequency", GAUGE_FREQUENCY, PER_READ, 1, false },
	{ "gt-requested-frequency", GAUGE_REQUESTED_FREQUENCY, PER_READ, 1, false },
	{ "gt-c6-residency", GAUGE_RC6, PER_SECOND, SHARE_WHOLE / 1e3, false },
	{ "energy-gpu", GAUGE_POWER, PER_SECOND, 1e6, false },
	{ "energy-pkg", GAUGE_PACKAGE_POWER, PER_SECOND, 1e6, false },
};

struct member {
	int fd;
	const struct rule *rule; /* NULL for a counter that only divides the one before it */
	double scale;
	char engine[LABEL_SIZE];
	struct counter counter;
	uint64_t growth;
	bool has_grown;
};

struct pmu_gauges {
	struct member *members;
	size_t count, capacity;
	bool is_relayed;
	struct counter enabled_ns;
	uint64_t elapsed_ns;
};

static const struct rule *rule_for(const char *event)
{
	for (size_t i = 0; i < ARRAY_LENGTH(rules); i++) {
		if (fnmatch(rules[i].pattern, event, 0) == 0)
			return &rules[i];
	}
	return NULL;
}

/* "vcs1-busy" is about "video1" on i915 and "vcs1" on xe, as their requests name it. */
static void name_engine(char engine[LABEL_SIZE], const char *pmu, const char *event)
{
	static const char *const i915_names[][2] = { { "rcs", "render" },
						     { "bcs", "copy" },
						     { "vcs", "video" },
						     { "vecs", "video-enhance" },
						     { "ccs", "compute" } };
	int length = (int)strcspn(event, "0123456789");
	long instance = strtol(event + length, NULL, 10);
	struct attribute_path class = path_of("%.*s", length, event);
	const char *family = class.text;

	for (size_t i = 0; has_prefix(pmu, "i915") && i < ARRAY_LENGTH(i915_names); i++) {
		if (strcmp(class.text, i915_names[i][0]) == 0)
			family = i915_names[i][1];
	}
	copy_text(engine, LABEL_SIZE, instance ? path_of("%s%ld", family, instance).text : family);
}

static double read_scale(int sysfs, const struct sensor_grant *grant)
{
	struct attribute_path path =
		path_of(PMU_FOLDER "/%s/events/%s.scale", grant->source, grant->event);
	char text[64];

	if (!attribute_text(sysfs, path.text, text, sizeof(text)))
		return 1;

	/* The kernel writes a decimal point, whatever the user's language does. */
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	double scale = strtod_l(text, NULL, plain);

	freelocale(plain);
	return scale;
}

static void add_member(struct pmu_gauges *gauges, int sysfs, struct sensor_grant *grant)
{
	gauges->members = grow_array(gauges->members, &gauges->capacity, gauges->count + 1,
				     sizeof(*gauges->members));

	struct member *member = &gauges->members[gauges->count++];

	gauges->is_relayed = grant->is_relayed;
	member->fd = grant->fd;
	member->rule = rule_for(grant->event);
	member->scale = read_scale(sysfs, grant);
	if (member->rule && member->rule->is_per_engine)
		name_engine(member->engine, grant->source, grant->event);
	grant->fd = -EBADF;
}

struct pmu_gauges *pmu_gauges_take(int sysfs, const char *pmu, struct sensor_grants *grants,
				   int *cause)
{
	struct pmu_gauges *gauges = allocate(1, sizeof(*gauges));

	*cause = ENOENT;
	for (uint32_t i = 0; i < grants->count; i++) {
		struct sensor_grant *grant = &grants->items[i];

		if (strcmp(grant->source, pmu) != 0)
			continue;
		if (grant->fd >= 0)
			add_member(gauges, sysfs, grant);
		else
			*cause = -grant->fd;
	}
	if (gauges->count)
		return gauges;
	free(gauges);
	return NULL;
}

void pmu_gauges_destroy(struct pmu_gauges *gauges)
{
	if (!gauges)
		return;
	for (size_t i = 0; i < gauges->count; i++)
		close(gauges->members[i].fd);
	free(gauges->members);
	free(gauges);
}

uint32_t pmu_gauges_kinds(const struct pmu_gauges *gauges)
{
	uint32_t kinds = 0;

	for (size_t i = 0; gauges && i < gauges->count; i++) {
		if (gauges->members[i].rule)
			kinds |= 1U << gauges->members[i].rule->kind;
	}
	return kinds;
}

static double divisor_of(const struct pmu_gauges *gauges, size_t index)
{
	switch (gauges->members[index].rule->divisor) {
	case PER_SECOND:
		return (double)gauges->elapsed_ns / NS_PER_S;
	case PER_READ:
		return 1;
	case PER_NEXT_COUNTER:
		break;
	}
	if (index + 1 == gauges->count || gauges->members[index + 1].rule)
		return 0;
	return (double)gauges->members[index + 1].growth;
}

static void advance(struct pmu_gauges *gauges, const struct pmu_reading *reading)
{
	counter_advance(&gauges->enabled_ns, reading->enabled_ns, &gauges->elapsed_ns);
	for (size_t i = 0; i < gauges->count; i++) {
		struct member *member = &gauges->members[i];

		member->has_grown =
			counter_advance(&member->counter, reading->values[i], &member->growth);
	}
}

/* A group falls apart when its CPU goes offline; sysfs then takes over. */
static bool is_whole(const struct pmu_gauges *gauges, ssize_t size)
{
	return size == (ssize_t)((2 + gauges->count) * sizeof(uint64_t));
}

static bool read_group(struct pmu_gauges *gauges)
{
	struct pmu_reading reading;

	if (!is_whole(gauges, read(gauges->members[0].fd, &reading, sizeof(reading))))
		return false;
	advance(gauges, &reading);
	return true;
}

/* A relay keeps its own pace. Its latest reading counts, and until the next the last rates hold. */
static bool read_relay(struct pmu_gauges *gauges)
{
	struct pmu_reading reading;
	bool has_news = false;
	ssize_t size;

	while (is_whole(gauges, size = recv(gauges->members[0].fd, &reading, sizeof(reading),
					    MSG_DONTWAIT)))
		has_news = true;
	if (size >= 0 || errno != EAGAIN)
		return false;
	if (has_news)
		advance(gauges, &reading);
	return true;
}

void pmu_gauges_read(struct pmu_gauges *gauges, struct gauge_set *readings)
{
	if (!gauges || !(gauges->is_relayed ? read_relay(gauges) : read_group(gauges)))
		return;
	for (size_t i = 0; i < gauges->count; i++) {
		const struct member *member = &gauges->members[i];
		double divisor = member->rule ? divisor_of(gauges, i) : 0;

		if (member->rule && member->has_grown && divisor > 0)
			gauge_set_add(readings, member->rule->kind, member->engine,
				      (double)member->growth * member->scale *
					      member->rule->factor / divisor);
	}
}
