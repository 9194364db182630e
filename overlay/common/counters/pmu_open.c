#include "common/pmu_open.h"

#include "common/attribute.h"
#include "common/grant_list.h"

#include <errno.h>
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { XE_GT_LIMIT = 2, XE_INSTANCE_LIMIT = 8 };

/* One group, so that a single read, and a single interrupt of its CPU, gives every count. */
struct group {
	const char *pmu;
	int folder, cpu, leader;
	uint32_t type;
	int failure; /* the errno that best explains an empty group */
	struct sensor_grants *grants;
};

static bool grant_event(struct sensor_grants *grants, const char *pmu, const char *event, int fd)
{
	struct sensor_grant grant = { .fd = fd };

	copy_text(grant.source, sizeof(grant.source), pmu);
	copy_text(grant.event, sizeof(grant.event), event);
	return grants_add(grants, grant);
}

/* Puts one term where format/NAME says, as in "config:12-19". These PMUs use no other word. */
static bool place_term(const struct group *group, const char *name, uint64_t value,
		       uint64_t *config)
{
	static const char word[] = "config:";
	char format[64];
	unsigned long shift = 0;

	if (strcmp(name, "config") != 0) {
		attribute_text(group->folder, path_of("format/%s", name).text, format,
			       sizeof(format));
		if (!has_prefix(format, word))
			return false;
		shift = strtoul(format + strlen(word), NULL, 10);
	}
	if (shift >= 64)
		return false;
	*config |= value << shift;
	return true;
}

/* events/NAME holds terms such as "event=0x02,umask=0x01"; one without a value is 1. */
static bool read_config(const struct group *group, const char *event, uint64_t *config)
{
	char text[128], *rest;

	*config = 0;
	if (!attribute_text(group->folder, path_of("events/%s", event).text, text, sizeof(text)))
		return false;
	for (char *term = strtok_r(text, ",", &rest); term; term = strtok_r(NULL, ",", &rest)) {
		char *value = strchr(term, '=');

		if (value)
			*value++ = '\0';
		if (!place_term(group, term, value ? strtoull(value, NULL, 0) : 1, config))
			return false;
	}
	return true;
}

static bool add_counter(struct group *group, const char *name, uint64_t config)
{
	struct perf_event_attr attributes = {
		.type = group->type,
		.size = PERF_ATTR_SIZE_VER0,
		.config = config,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attributes, -1, group->cpu, group->leader,
			      PERF_FLAG_FD_CLOEXEC);

	if (fd < 0) {
		if (errno != ENOENT)
			group->failure = errno;
		return false;
	}
	if (!grant_event(group->grants, group->pmu, name, fd))
		return false;
	if (group->leader < 0)
		group->leader = fd;
	return true;
}

static void add_event(struct group *group, const char *event)
{
	uint64_t config;

	if (read_config(group, event, &config))
		add_counter(group, event, config);
}

static void add_i915_event(void *context, const char *event)
{
	static const char *const wanted[] = { "*[0-9]-busy",       "*[0-9]-wait",
					      "*[0-9]-sema",       "*-frequency",
					      "*-frequency-gt0",   "rc6-residency",
					      "rc6-residency-gt0", "interrupts" };

	for (size_t i = 0; i < ARRAY_LENGTH(wanted); i++) {
		if (fnmatch(wanted[i], event, 0) == 0)
			add_event(context, event);
	}
}

static void add_i915_events(struct group *group)
{
	folder_visit(group->folder, "events", "", add_i915_event, group);
}

static bool add_xe_ticks(struct group *group, const char *engine, const char *ticks, uint64_t place)
{
	uint64_t config;

	return read_config(group, path_of("engine-%s", ticks).text, &config) &&
	       add_counter(group, path_of("%s-%s", engine, ticks).text, config | place);
}

/* Nothing lists the engines, but the driver refuses those that it lacks. */
static void add_xe_class(struct group *group, uint32_t class, const char *class_name)
{
	uint32_t found = 0;

	for (uint32_t gt = 0; gt < XE_GT_LIMIT; gt++) {
		for (uint32_t instance = 0; instance < XE_INSTANCE_LIMIT; instance++) {
			struct attribute_path engine = path_of("%s%u", class_name, found);
			uint64_t place = 0;

			if (!place_term(group, "gt", gt, &place) ||
			    !place_term(group, "engine_class", class, &place) ||
			    !place_term(group, "engine_instance", instance, &place) ||
			    !add_xe_ticks(group, engine.text, "active-ticks", place))
				break;
			add_xe_ticks(group, engine.text, "total-ticks", place);
			found++;
		}
	}
}

static void add_xe_events(struct group *group)
{
	static const char *const classes[] = { "rcs", "bcs", "vcs", "vecs", "ccs" };

	add_event(group, "gt-c6-residency");
	add_event(group, "gt-actual-frequency");
	add_event(group, "gt-requested-frequency");
	for (uint32_t i = 0; i < ARRAY_LENGTH(classes); i++)
		add_xe_class(group, i, classes[i]);
}

static void add_rapl_events(struct group *group)
{
	add_event(group, "energy-pkg");
	add_event(group, "energy-gpu");
}

static void open_group(int sysfs, const char *pmu, void (*add_events)(struct group *group),
		       struct sensor_grants *grants)
{
	struct group group = { .pmu = pmu, .leader = -1, .failure = ENOENT, .grants = grants };
	char cpus[32];
	int64_t type;

	group.folder = folder_open(sysfs, path_of(PMU_FOLDER "/%s", pmu).text);
	if (attribute_number(group.folder, "type", &type)) {
		attribute_text(group.folder, "cpumask", cpus, sizeof(cpus));
		group.type = (uint32_t)type;
		group.cpu = (int)strtol(cpus, NULL, 10);
		add_events(&group);
		if (group.leader < 0)
			grant_event(grants, pmu, "", -group.failure);
	}
	folder_close(group.folder);
}

bool pmu_of_card(int sysfs, const struct card *card, char name[SENSOR_GRANT_NAME_SIZE])
{
	bool is_i915 = strcmp(card->driver, "i915") == 0;

	if (!is_i915 && strcmp(card->driver, "xe") != 0)
		return false;
	copy_text(name, SENSOR_GRANT_NAME_SIZE, path_of("%s_%s", card->driver, card->device).text);
	for (char *colon = strchr(name, ':'); colon; colon = strchr(colon, ':'))
		*colon = '_';
	if (is_i915 && card_is_integrated_intel(card))
		copy_text(name, SENSOR_GRANT_NAME_SIZE, "i915");
	return attribute_exists(sysfs, path_of(PMU_FOLDER "/%s", name).text);
}

void pmu_open_card(int sysfs, const struct card *card, struct sensor_grants *grants)
{
	char pmu[SENSOR_GRANT_NAME_SIZE];

	if (!pmu_of_card(sysfs, card, pmu))
		return;
	/* i915's events leave a GPU asleep. Each of xe's wakes it, and holds it until closed. */
	if (strcmp(card->driver, "i915") == 0)
		open_group(sysfs, pmu, add_i915_events, grants);
	else if (card_is_asleep(card) || card_may_sleep(card))
		grant_event(grants, pmu, "", -EAGAIN);
	else
		open_group(sysfs, pmu, add_xe_events, grants);
}

void pmu_open_rapl(int sysfs, struct sensor_grants *grants)
{
	open_group(sysfs, RAPL_PMU, add_rapl_events, grants);
}
