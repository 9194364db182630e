#include "live_oa.h"

#include "common/attribute.h"
#include "common/grant_list.h"
#include "common/oa_live.h"
#include "common/oa_open.h"
#include "common/own_events.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct live_oa {
	/* At most one of these: a stream that we could open ourselves, or the socket of a relay. */
	struct oa_live *stream;
	int relay;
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

static void start(struct live_oa *oa, const struct card *card, const struct sensor_grant *grant)
{
	if (grant->is_relayed)
		oa->relay = grant->fd;
	else
		oa->stream = oa_live_create(grant->fd, &grant->oa_device);
	error_set(&oa->note,
		  "OA counters are from %s, which cannot enter RC6 or sleep while they are read%s",
		  card->node,
		  grant->oa_device.set_name[0] ? ""
					       : "; EU figures are n/a, since no " OA_BASIC_SET
						 " metric set that we know is loaded");
}

struct live_oa *live_oa_open(const struct gpus *gpus, struct sensor_grants *grants)
{
	struct live_oa *oa = allocate(1, sizeof(*oa));
	const struct card *card = choose_card(gpus);

	oa->relay = -1;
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
	if (oa->relay >= 0)
		close(oa->relay);
	oa_live_destroy(oa->stream);
	free(oa);
}

static void read_relay(struct live_oa *oa, int64_t time_ns, const struct record_sink *sink)
{
	struct oa_message message;
	ssize_t size;

	while ((size = recv(oa->relay, message.bytes, sizeof(message.bytes), MSG_DONTWAIT)) > 0) {
		message.size = (size_t)size;
		oa_message_put(&message, time_ns, sink);
	}
	if (size < 0 && errno == EAGAIN)
		return;
	own_note_put(sink, time_ns, "oa", "no OA counters: their reader has ended",
		     "no OA counters: the gpu-overlay-capture process that read them has ended");
	close(oa->relay);
	oa->relay = -1;
}

void live_oa_collect(struct live_oa *oa, int64_t time_ns, const struct record_sink *sink)
{
	if (oa->note.text[0])
		own_note_put(sink, time_ns, "oa", oa->brief, oa->note.text);
	oa->note.text[0] = '\0';
	if (oa->stream)
		oa_live_collect(oa->stream, time_ns, sink);
	else if (oa->relay >= 0)
		read_relay(oa, time_ns, sink);
}
