#include "spacing.h"

#include <math.h>

enum { LOOK_BACK = 16 };

/* A straight piece of the string: so many frames of one length. */
struct piece {
	size_t count;
	double frame_ns;
};

/*
 * The string's end is the next batch's start, so it should be near the truth. Each earlier gate
 * narrows the last one, for as long as frames of the usual length fit them all.
 */
static int64_t likeliest_end(const struct stamp *stamps, size_t count, int64_t usual_ns)
{
	struct stamp end = stamps[count - 1];

	if (!usual_ns && count > 1)
		usual_ns = (end.earliest_ns - stamps[0].earliest_ns) / (int64_t)(count - 1);
	for (size_t back = 1; back < count && back <= LOOK_BACK; back++) {
		struct stamp gate = stamps[count - 1 - back];
		int64_t since_ns = (int64_t)back * usual_ns;
		struct stamp both = { max_i64(end.earliest_ns, gate.earliest_ns + since_ns),
				      min_i64(end.latest_ns, gate.latest_ns + since_ns) };

		if (both.earliest_ns > both.latest_ns)
			break;
		end = both;
	}
	return end.earliest_ns + (end.latest_ns - end.earliest_ns) / 2;
}

/* Both ends of the string are estimates, and a small error in one must not bend it. */
static struct stamp widened(struct stamp gate)
{
	int64_t margin_ns = (gate.latest_ns - gate.earliest_ns) / 8;

	return (struct stamp){ gate.earliest_ns - margin_ns, gate.latest_ns + margin_ns };
}

static struct piece longest_piece(int64_t start_ns, const struct stamp *stamps, size_t count,
				  int64_t last_ns)
{
	/* The flattest and the steepest that pass every gate so far, up to the gate they touch. */
	struct piece flattest = { 0, -INFINITY }, steepest = { 0, INFINITY };

	for (size_t frames = 1; frames <= count; frames++) {
		struct stamp gate = frames < count ? widened(stamps[frames - 1])
						   : (struct stamp){ last_ns, last_ns };
		double least = (double)(gate.earliest_ns - start_ns) / (double)frames;
		double most = (double)(gate.latest_ns - start_ns) / (double)frames;

		if (least > steepest.frame_ns)
			return steepest;
		if (most < flattest.frame_ns)
			return flattest;
		if (least >= flattest.frame_ns)
			flattest = (struct piece){ frames, least };
		if (most <= steepest.frame_ns)
			steepest = (struct piece){ frames, most };
	}
	return steepest;
}

void spacing_even_out(int64_t start_ns, const struct stamp *stamps, size_t count, int64_t usual_ns,
		      int64_t *ends_ns)
{
	int64_t end_ns = start_ns, last_ns = likeliest_end(stamps, count, usual_ns);

	for (size_t done = 0; done < count; start_ns = end_ns) {
		struct piece piece = longest_piece(start_ns, stamps + done, count - done, last_ns);

		for (size_t frames = 1; frames <= piece.count; frames++) {
			end_ns = max_i64(start_ns + llround(piece.frame_ns * (double)frames),
					 end_ns + 1);
			ends_ns[done++] = end_ns;
		}
	}
}
