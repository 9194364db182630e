/* The figures that --fields chooses from. The help and the manual are made from this table. */
#include "content.h"

#include "view/gauge_text.h"

#include <string.h>

enum source { OF_GAUGE, AS_FRAME_RATE, AS_FRAME_TIME, OF_HITCHES, OF_WAITS };

struct field {
	const char *group; /* neighbours of one group name it once */
	const char *label, *widest;
	enum source source;
	enum gauge_kind gauge;
	size_t offset; /* of a frame's length in struct client_figures */
};

#define RATE(member) "000", AS_FRAME_RATE, .offset = offsetof(struct client_figures, member)
#define TIME(member) "00.0 ms", AS_FRAME_TIME, .offset = offsetof(struct client_figures, member)
#define GAUGE(widest, kind) widest, OF_GAUGE, .gauge = (kind)

/* clang-format off */
#define FIELDS(ROW) \
	ROW("fps", "frames a second", "", "", RATE(frame_mean_ns)) \
	ROW("frame-time", "their mean length, over the latest interval", "", "", TIME(frame_mean_ns)) \
	ROW("low-1", "the rate of the slowest 1% of frames", "", "1% low", RATE(frame_low_ns)) \
	ROW("hitches", "how many there have been", "", "hitches", "00", .source = OF_HITCHES) \
	ROW("blocked", "the share of time blocked on the GPU", "", "", "100%", .source = OF_WAITS) \
	ROW("gpu-load", "how busy the game's GPU is", "GPU", "", GAUGE("100%", GAUGE_BUSY)) \
	ROW("gpu-clock", "its clock", "GPU", "", GAUGE("0000 MHz", GAUGE_FREQUENCY)) \
	ROW("gpu-temp", "its temperature", "GPU", "", GAUGE("00 °C", GAUGE_TEMPERATURE)) \
	ROW("gpu-power", "its power", "GPU", "", GAUGE("000.0 W", GAUGE_POWER)) \
	ROW("vram", "its memory in use", "", "VRAM", GAUGE("0.00 GiB", GAUGE_VRAM_USED)) \
	ROW("cpu-load", "how busy all CPUs are", "CPU", "", GAUGE("100%", GAUGE_CPU_LOAD)) \
	ROW("busiest-core", "how busy the busiest is", "CPU", "top core", GAUGE("100%", GAUGE_BUSIEST_CORE)) \
	ROW("cpu-clock", "that core's clock", "CPU", "", GAUGE("0000 MHz", GAUGE_CPU_FREQUENCY)) \
	ROW("cpu-temp", "the processor's temperature", "CPU", "", GAUGE("00 °C", GAUGE_CPU_TEMPERATURE)) \
	ROW("cpu-power", "its power", "CPU", "", GAUGE("00.0 W", GAUGE_PACKAGE_POWER)) \
	ROW("ram", "RAM in use", "", "RAM", GAUGE("00.0 GiB", GAUGE_RAM_USED)) \
	ROW("battery", "what a discharging battery gives", "", "battery", GAUGE("00.0 W", GAUGE_BATTERY_POWER))

#define NAME(name, ...) name,
#define HELP(name, help, ...) help,
#define FIELD(name, help, ...) { __VA_ARGS__ },

const char *const field_names[] = { FIELDS(NAME) NULL };
const char *const field_helps[] = { FIELDS(HELP) NULL };
static const struct field fields[] = { FIELDS(FIELD) };

/* These ask for no gauge: those that can cost the game, as NVIDIA's clock does, must be chosen. */
static const char *const *const default_fields[LAYOUT_COUNT] = {
	[LAYOUT_FULL] = (const char *const[]){
		"fps", "frame-time", "low-1", "gpu-load", "gpu-clock", "gpu-temp", "cpu-load",
		"busiest-core", NULL },
	[LAYOUT_MINIMAL] = (const char *const[]){ "fps", "frame-time", NULL },
	[LAYOUT_BAR] = (const char *const[]){
		"fps", "frame-time", "low-1", "gpu-load", "cpu-load", NULL },
};
/* The frame budget takes the blocked share's place in the headline, and tells of the CPU. */
static const char *const beside_budget[] = {
	"fps", "frame-time", "low-1", "gpu-load", "gpu-clock", "gpu-temp", "cpu-load", "blocked", NULL,
};
/* clang-format on */

_Static_assert(ARRAY_LENGTH(fields) <= FIELD_LIMIT, "a list can hold every field");

uint32_t field_list_gauges(const struct field_list *list)
{
	uint32_t kinds = 0;

	for (size_t i = 0; i < list->count; i++)
		if (fields[list->items[i]].source == OF_GAUGE)
			kinds |= 1U << fields[list->items[i]].gauge;
	return kinds;
}

static const struct field *field_named(const char *name)
{
	size_t i = 0;

	while (strcmp(field_names[i], name) != 0)
		i++;
	return &fields[i];
}

static bool read_frames(struct figure *figure, const struct field *field,
			const struct client_figures *client)
{
	int64_t ns;

	memcpy(&ns, (const char *)client + field->offset, sizeof(ns));
	figure->value = field->source == AS_FRAME_RATE ? format_rate(1, ns) : format_duration(ns);
	figure->unit = field->source == AS_FRAME_RATE ? "fps" : "";
	/* A game that has stopped presenting has a rate, and no frame time. */
	if (client->frames == 0 && field == &fields[0]) {
		figure->value = format_count(0);
		return true;
	}
	return client->frames >= 0 && ns > 0;
}

static bool read_hitches(struct figure *figure, const struct client_figures *client)
{
	int64_t count = 0;

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		count = add_saturating(count, client->run_hitch_causes[cause].count);
	figure->value = format_count(count);
	return client->hitches >= 0 || count > 0;
}

static bool read_waits(struct figure *figure, const struct snapshot *snapshot)
{
	const struct client_figures *client = snapshot->headline;

	if (!snapshot->waits_measured || !has_visible_waits(client))
		return false;
	figure->value = format_share(client->only_helpers_wait ? client->blocked_ns
							       : client->direct_blocked_ns,
				     snapshot->duration_ns);
	figure->label = client->only_helpers_wait ? "GPU work outstanding" : "blocked on GPU";
	/* The game may be blocked where no event shows it, so this is never "0%". */
	if (strcmp(figure->value.text, "0%") == 0)
		figure->value = (struct short_text){ "–" };
	return true;
}

/* False for what was not measured, which takes no room. */
static bool read_field(struct figure *figure, const struct field *field,
		       const struct snapshot *snapshot)
{
	*figure = (struct figure){ field->group, field->label, "", .widest = field->widest };
	if (field->source == OF_GAUGE) {
		const struct gauge_figures *gauge = find_gauge(snapshot, field->gauge);

		if (gauge)
			figure->value = format_gauge(gauge->kind, gauge->value);
		return gauge != NULL;
	}
	if (!snapshot->headline)
		return false;
	if (field->source == OF_HITCHES)
		return read_hitches(figure, snapshot->headline);
	return field->source == OF_WAITS ? read_waits(figure, snapshot)
					 : read_frames(figure, field, snapshot->headline);
}

static void add_figure(struct figures *figures, const struct field *field,
		       const struct snapshot *snapshot)
{
	figures->count += read_field(&figures->items[figures->count], field, snapshot);
}

static const char *const *defaults_of(enum panel_layout layout, const struct client_figures *client)
{
	return layout == LAYOUT_FULL && client && client->frame_budget.frames > 0
		       ? beside_budget
		       : default_fields[layout];
}

void figures_fill(struct figures *figures, const struct snapshot *snapshot,
		  const struct panel_settings *settings)
{
	const struct field_list *list = &settings->fields;
	const char *const *defaults =
		list->is_chosen ? NULL : defaults_of(settings->layout, snapshot->headline);

	for (size_t i = 0; defaults ? defaults[i] != NULL : i < list->count; i++) {
		add_figure(figures, defaults ? field_named(defaults[i]) : &fields[list->items[i]],
			   snapshot);
		figures->has_first |= i == 0 && figures->count == 1;
	}
	if (figures->count > 0 || !defaults)
		return;
	if (settings->layout != LAYOUT_FULL)
		add_figure(figures, field_named("blocked"), snapshot);
	add_figure(figures, field_named("gpu-load"), snapshot);
	add_figure(figures, field_named("cpu-load"), snapshot);
}

void describe_label(struct phrase *phrase, const struct figure *figure, const struct figure *before)
{
	if (figure->group[0] && !(before && strcmp(before->group, figure->group) == 0))
		phrase_add(phrase, INK_DIM, "%s ", figure->group);
	if (figure->label[0])
		phrase_add(phrase, INK_DIM, "%s ", figure->label);
}

void describe_figure(struct phrase *phrase, const struct figure *figure,
		     const struct figure *before, unsigned flags)
{
	describe_label(phrase, figure, before);
	phrase_add_styled(phrase, INK_TEXT, flags, figure->value.text);
	if (figure->unit[0])
		phrase_add(phrase, INK_DIM, " %s", figure->unit);
}
