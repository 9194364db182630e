#include "wording.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static struct long_text describe_rival(const struct blame *blame)
{
	const struct client_label *client = &blame->client;
	struct long_text out = { "" };
	char detail[48] = "";

	if (blame->ns >= 0)
		snprintf(detail, sizeof(detail), " (est. %s)", format_duration(blame->ns).text);
	else if (blame->busy_share > 0)
		snprintf(detail, sizeof(detail), " (%s busy)",
			 format_share(blame->busy_share, SHARE_WHOLE).text);
	if (client->name[0])
		snprintf(out.text, sizeof(out.text), "%s%s", client->name, detail);
	else
		snprintf(out.text, sizeof(out.text), "pid %d%s", client->pid, detail);
	return out;
}

/* Those with an estimate come first, and the others must not read as blamed. */
struct long_text describe_blame(const struct blame_list *behind)
{
	struct long_text out = { "" };
	char *end = out.text;

	for (size_t i = 0; i < behind->count; i++) {
		bool is_estimated = behind->items[i].ns >= 0;

		if (i > 0)
			end = stpcpy(end,
				     is_estimated == (behind->items[i - 1].ns >= 0) ? ", " : "; ");
		else if (is_estimated)
			end = stpcpy(end, "behind ");
		end = stpcpy(end, describe_rival(&behind->items[i]).text);
		if (!is_estimated && i + 1 == behind->count)
			end = stpcpy(end, " also had work queued");
	}
	return out;
}

struct short_text format_moment(const struct snapshot *snapshot, int64_t time_ns)
{
	int64_t ms = max_i64(time_ns - snapshot->run_start_ns, 0) / NS_PER_MS;
	struct short_text out;

	snprintf(out.text, sizeof(out.text), "%" PRId64 ".%03d s", ms / 1000, (int)(ms % 1000));
	return out;
}

struct short_text format_id(int32_t id)
{
	struct short_text out = { "-" };

	if (id > 0)
		snprintf(out.text, sizeof(out.text), "%d", id);
	return out;
}

struct short_text unless_unmeasured(int64_t figure, struct short_text text)
{
	return figure < 0 ? (struct short_text){ "" } : text;
}
