#include "file_gauges.h"

#include "common/attribute.h"

#include <fcntl.h>
#include <unistd.h>

enum file_meaning { LEVEL, GROWTH_PER_SECOND };

struct file_rule {
	enum gauge_kind kind;
	enum file_meaning meaning;
	double factor;
	const char
		*parent; /* if given, the file is in the one folder inside this; RAPL: its name */
	const char *file;
};

#define HWMON "device/hwmon"
#define XE_GT "device/tile0/gt0/"

/* Of several files for one gauge, the first that can be read counts. */
static const struct file_rule card_rules[] = {
	/* i915 */
	{ GAUGE_FREQUENCY, LEVEL, 1, NULL, "gt_act_freq_mhz" },
	{ GAUGE_REQUESTED_FREQUENCY, LEVEL, 1, NULL, "gt_cur_freq_mhz" },
	{ GAUGE_RC6, GROWTH_PER_SECOND, SHARE_WHOLE / 1e3, NULL, "power/rc6_residency_ms" },
	/* xe */
	{ GAUGE_FREQUENCY, LEVEL, 1, NULL, XE_GT "freq0/act_freq" },
	{ GAUGE_REQUESTED_FREQUENCY, LEVEL, 1, NULL, XE_GT "freq0/cur_freq" },
	{ GAUGE_RC6, GROWTH_PER_SECOND, SHARE_WHOLE / 1e3, NULL, XE_GT "gtidle/idle_residency_ms" },
	/* amdgpu */
	{ GAUGE_BUSY, LEVEL, SHARE_WHOLE / 1e2, NULL, "device/gpu_busy_percent" },
	{ GAUGE_VRAM_USED, LEVEL, 1, NULL, "device/mem_info_vram_used" },
	{ GAUGE_VRAM_TOTAL, LEVEL, 1, NULL, "device/mem_info_vram_total" },
	/* Any driver. xe numbers its channels by what they measure, and may lack the first. */
	{ GAUGE_FREQUENCY, LEVEL, 1e-6, HWMON, "freq1_input" },
	{ GAUGE_FREQUENCY, LEVEL, 1e-6, "device/devfreq", "cur_freq" },
	{ GAUGE_POWER, LEVEL, 1, HWMON, "power1_average" },
	{ GAUGE_POWER, LEVEL, 1, HWMON, "power1_input" },
	{ GAUGE_POWER, GROWTH_PER_SECOND, 1, HWMON, "energy1_input" },
	{ GAUGE_POWER, GROWTH_PER_SECOND, 1, HWMON, "energy2_input" },
	{ GAUGE_TEMPERATURE, LEVEL, 1, HWMON, "temp1_input" },
	{ GAUGE_TEMPERATURE, LEVEL, 1, HWMON, "temp2_input" },
};

uint32_t file_gauges_kinds(const struct file_gauges *gauges)
{
	uint32_t kinds = 0;

	for (size_t i = 0; i < gauges->count; i++)
		kinds |= 1U << gauges->items[i].rule->kind;
	return kinds;
}

static void add_file(struct file_gauges *gauges, const struct file_rule *rule, const char *path)
{
	/* A later file of a kind measures something else, so it never stands in for a sample. */
	if (gauges->count == FILE_GAUGE_LIMIT || file_gauges_kinds(gauges) & 1U << rule->kind ||
	    faccessat(gauges->folder, path, R_OK, AT_EACCESS) != 0)
		return;

	struct file_gauge *gauge = &gauges->items[gauges->count++];

	gauge->rule = rule;
	copy_text(gauge->path, sizeof(gauge->path), path);
}

void file_gauges_of_card(struct file_gauges *gauges, const struct card *card)
{
	*gauges = (struct file_gauges){ .folder = card->folder };
	for (size_t i = 0; i < ARRAY_LENGTH(card_rules); i++) {
		const struct file_rule *rule = &card_rules[i];
		char inner[64];

		if (!rule->parent)
			add_file(gauges, rule, rule->file);
		else if (folder_first(card->folder, rule->parent, "", inner, sizeof(inner)))
			add_file(gauges, rule,
				 path_of("%s/%s/%s", rule->parent, inner, rule->file).text);
	}
}

/* RAPL's domains are numbered differently from one processor to the next, so go by name. */
static void add_rapl_domain(void *context, const char *domain)
{
	static const struct file_rule domains[] = {
		{ GAUGE_PACKAGE_POWER, GROWTH_PER_SECOND, 1, "package-0", "energy_uj" },
		{ GAUGE_POWER, GROWTH_PER_SECOND, 1, "uncore", "energy_uj" },
	};
	struct file_gauges *gauges = context;

	for (size_t i = 0; i < ARRAY_LENGTH(domains); i++) {
		if (attribute_equals(gauges->folder, path_of("class/powercap/%s/name", domain).text,
				     domains[i].parent))
			add_file(gauges, &domains[i],
				 path_of("class/powercap/%s/%s", domain, domains[i].file).text);
	}
}

void file_gauges_of_machine(struct file_gauges *gauges, int sysfs)
{
	*gauges = (struct file_gauges){ .folder = sysfs };
	folder_visit(sysfs, "class/powercap", "intel-rapl:", add_rapl_domain, gauges);
}

void file_gauges_finish(struct file_gauges *gauges)
{
	for (size_t i = 0; i < gauges->count; i++)
		kept_file_close(&gauges->items[i].file);
}

static void read_gauge(struct file_gauge *gauge, int folder, int64_t time_ns,
		       struct gauge_set *readings)
{
	const struct file_rule *rule = gauge->rule;
	int64_t number, elapsed_ns = time_ns - gauge->read_at_ns;
	uint64_t growth;
	char text[32];

	if (!kept_file_text(&gauge->file, folder, gauge->path, text, sizeof(text)) ||
	    !number_of_text(text, &number))
		return;
	gauge->read_at_ns = time_ns;
	if (rule->meaning == LEVEL)
		gauge_set_add(readings, rule->kind, "", (double)number * rule->factor);
	else if (counter_advance(&gauge->counter, (uint64_t)number, &growth) && elapsed_ns > 0)
		gauge_set_add(readings, rule->kind, "",
			      (double)growth * rule->factor * NS_PER_S / (double)elapsed_ns);
}

void file_gauges_read(struct file_gauges *gauges, int64_t time_ns, struct gauge_set *readings)
{
	for (size_t i = 0; i < gauges->count; i++) {
		if (!gauge_set_find(readings, gauges->items[i].rule->kind, ""))
			read_gauge(&gauges->items[i], gauges->folder, time_ns, readings);
	}
}
