#include "live_oa.h"

#include "common/attribute.h"
#include "common/grant_list.h"
#include "common/oa_open.h"
#include "common/own_events.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Nothing but old reports for this long means that the GPU's clock began again, as on resume. */
#define OLD_REPORT_TIMEOUT_NS (2 * NS_PER_S)

/* One refresh reads no more than the kernel's buffer holds. */
enum { CHUNK_SIZE = 32 << 10, CHUNK_LIMIT = 600 };

struct live_oa {
	int fd;
	struct oa_reader *reader; /* NULL without a stream */
	int64_t only_old_since_ns;
	const char *brief; /* of `note`, if that is a warning */
	struct error note; /* "" once it has been put */
};

/* The chosen GPU, else one that is awake, and rather a card than the one in the processor. */
static const struct card *choose_card(const struct gpus *gpus)
{
	const struct card *best = NULL;
	int best_rank = -1;

	for (size_t i = 0; i < gpus->count; i++) {
		const struct card *card = gpus->items[i].card;
		int rank = 4 * gpus->items[i].is_chosen + 2 * !card_is_asleep(card) +
			   !card_is_integrated_intel(card);

		if (card_has_oa(card) && rank > best_rank) {
			best = card;
			best_rank = rank;
		}
	}
	return best;
}

static void explain_obstacle(struct live_oa *oa, const struct card *card,
			     const struct sensor_grant *grant)
{
	struct attribute_path text;

	switch (grant->oa_obstacle) {
	case OA_ASLEEP:
		oa->brief = "no OA counters: the GPU was asleep";
		text = path_of("it is asleep, and a stream would wake it. Start the game first");
		break;
	case OA_NO_NODE:
		oa->brief = "no OA counters: cannot open the render node";
		text = path_of("cannot open /dev/dri/%s: %s", card->render_node,
			       strerror(-grant->fd));
		break;
	case OA_NO_METRIC_SET:
		oa->brief = "no OA counters: no metric set is loaded";
		text = path_of("no metric set is loaded. Load them until the next boot with: sudo "
			       "i915-perf-recorder --metric list");
		break;
	case OA_UNKNOWN_FORMAT:
		oa->brief = "no OA counters: unknown report format";
		text = path_of("the report format of device 0x%04x is unknown. Haswell to Meteor "
			       "Lake can be read",
			       card->product_id);
		break;
	case OA_BUSY:
		oa->brief = "no OA counters: the stream is busy";
		text = path_of("the stream is busy, as a GPU has only one. Close the profiler or "
			       "recorder that has it");
		break;
	case OA_NO_PRIVILEGE:
		oa->brief = "no OA counters: they need privilege";
		text = path_of("they need privilege. Run with sudo, or allow everyone with: sudo "
			       "sysctl dev.i915.perf_stream_paranoid=0");
		break;
	default:
		oa->brief = "no OA counters: the driver refused";
		text = path_of("the driver refused the stream: %s", strerror(-grant->fd));
		break;
	}
	error_set(&oa->note, "no OA counters from %s: %s", card->node, text.text);
}

static void stop(struct live_oa *oa, const char *cause)
{
	oa->brief = "no OA counters: the stream cannot be read";
	error_set(&oa->note, "the OA stream cannot be read: %s", cause);
	close(oa->fd);
	oa->fd = -1;
}

static void start(struct live_oa *oa, const struct card *card, const struct sensor_grant *grant)
{
	struct error error;

	oa->fd = grant->fd;
	oa->reader = oa_reader_create(&grant->oa_device, &error);
	if (!oa->reader)
		stop(oa, error.text);
	else
		error_set(&oa->note,
			  "OA counters are from %s, which cannot enter RC6 or sleep while they are "
			  "read%s",
			  card->node,
			  grant->oa_device.set_name[0]
				  ? ""
				  : "; EU figures are n/a, since no " OA_BASIC_SET
				    " metric set that we know is loaded");
}

struct live_oa *live_oa_open(const struct gpus *gpus, struct sensor_grants *grants)
{
	struct live_oa *oa = allocate(1, sizeof(*oa));
	const struct card *card = choose_card(gpus);

	oa->fd = -1;
	if (!card) {
		oa->brief = "no OA counters: no i915 GPU";
		error_set(&oa->note, "no OA counters: they need a GPU with the i915 driver");
		return oa;
	}

	struct sensor_grant *given = grants_find(grants, card->node);
	struct sensor_grant grant = given ? *given : oa_open_card(card);

	if (given)
		given->fd = -EBADF;
	if (grant.fd < 0)
		explain_obstacle(oa, card, &grant);
	else
		start(oa, card, &grant);
	return oa;
}

void live_oa_close(struct live_oa *oa)
{
	if (!oa)
		return;
	if (oa->fd >= 0)
		close(oa->fd);
	oa_reader_destroy(oa->reader);
	free(oa);
}

/* The kernel never splits a record between reads. */
static bool take_chunk(struct oa_reader *reader, const char *bytes, size_t size)
{
	struct oa_record record;

	for (size_t at = 0; at < size; at += OA_RECORD_HEADER_SIZE + record.payload_size) {
		if (oa_record_parse(bytes + at, size - at, &record) != OA_RECORD_WHOLE ||
		    !oa_reader_take(reader, &record))
			return false;
	}
	return true;
}

static void drain(struct live_oa *oa)
{
	char chunk[CHUNK_SIZE];

	for (int i = 0; i < CHUNK_LIMIT && oa->fd >= 0; i++) {
		ssize_t size = read(oa->fd, chunk, sizeof(chunk));

		if (size < 0 && (errno == EAGAIN || errno == EINTR))
			return;
		if (size <= 0)
			stop(oa, size ? strerror(errno) : "the driver closed it");
		else if (!take_chunk(oa->reader, chunk, (size_t)size))
			stop(oa, "its reports are in an unknown format");
	}
}

static void watch_old_reports(struct live_oa *oa, int64_t time_ns)
{
	struct oa_progress progress = oa_reader_progress(oa->reader);

	if (progress.reports) {
		oa->only_old_since_ns = 0;
	} else if (progress.old_reports && !oa->only_old_since_ns) {
		oa->only_old_since_ns = time_ns;
	} else if (progress.old_reports &&
		   time_ns - oa->only_old_since_ns >= OLD_REPORT_TIMEOUT_NS) {
		oa_reader_restart(oa->reader);
	}
}

void live_oa_collect(struct live_oa *oa, int64_t time_ns, const struct record_sink *sink)
{
	if (oa->fd >= 0) {
		drain(oa);
		watch_old_reports(oa, time_ns);
		oa_reader_close_window(oa->reader, time_ns, sink);
	}
	if (oa->note.text[0])
		own_note_put(sink, time_ns, "oa", oa->brief, oa->note.text);
	oa->note.text[0] = '\0';
}
