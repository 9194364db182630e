#include "x_stamps.h"

#include <string.h>

/* Of a display at 24 Hz. */
#define LONGEST_REFRESH_NS (NS_PER_S / 24)

enum { FRAMES_OF_A_SIGN = 32 };

static int64_t area_of(struct box box)
{
	return (int64_t)(box.right - box.left) * (box.bottom - box.top);
}

static struct box bounds_of(struct box a, struct box b)
{
	if (!area_of(a))
		return b;
	return (struct box){ (int32_t)min_i64(a.left, b.left), (int32_t)min_i64(a.top, b.top),
			     (int32_t)max_i64(a.right, b.right),
			     (int32_t)max_i64(a.bottom, b.bottom) };
}

/* Damage is clipped to what shows, so a mostly covered game repeats one small box. */
static bool is_whole_picture(const struct x_stamps *stamps, int64_t window_area)
{
	int64_t area = area_of(stamps->picture);

	return area * 4 >= window_area ||
	       (area * 64 >= window_area &&
		memcmp(&stamps->picture, &stamps->last_picture, sizeof(struct box)) == 0);
}

bool x_stamps_put_damage(struct x_stamps *stamps, struct box rectangle, bool has_more,
			 int64_t window_area, int64_t time_ns)
{
	struct box update = bounds_of(stamps->update, rectangle);

	stamps->update = has_more ? update : (struct box){ 0 };
	if (has_more)
		return false;
	stamps->damage_ns = time_ns;
	/* An image too large for one request comes in strips, from the top. */
	if (update.top != stamps->picture.bottom || !area_of(stamps->picture)) {
		stamps->last_picture = stamps->picture;
		stamps->picture = (struct box){ 0 };
		stamps->is_picture_counted = false;
	}
	stamps->picture = bounds_of(stamps->picture, update);
	if (stamps->is_picture_counted)
		return false;
	stamps->is_picture_counted = is_whole_picture(stamps, window_area);
	return stamps->is_picture_counted;
}

/* The shortest recent step, since Xwayland's own counter skips the refreshes that had no frame. */
static void follow_refresh(struct x_stamps *stamps, int64_t step_ns)
{
	int64_t refresh_ns = stamps->refresh_ns ? stamps->refresh_ns : LONGEST_REFRESH_NS;

	if (step_ns > 0)
		refresh_ns = min_i64(step_ns, refresh_ns + refresh_ns / 64 + 1);
	stamps->refresh_ns = min_i64(refresh_ns, LONGEST_REFRESH_NS);
}

static int renew(int sign, bool is_seen)
{
	return is_seen ? FRAMES_OF_A_SIGN : sign - (sign > 0);
}

/*
 * With vertical sync a completion's time is exact. Without, it is that of the last refresh. The
 * damage that the frame did then comes later than that, and tells the time to a millisecond. A
 * frame that a newer one replaced did none, and is known only to a refresh.
 */
struct stamp x_stamps_put_completion(struct x_stamps *stamps, struct completion completion)
{
	int64_t time_ns = completion.time_ns, damage_ns = stamps->damage_ns;
	bool is_shared = time_ns == stamps->completion_ns;
	struct stamp stamp = { time_ns, time_ns };

	follow_refresh(stamps, time_ns - stamps->completion_ns);
	stamps->lagging = renew(stamps->lagging, damage_ns > time_ns + NS_PER_MS);
	stamps->sharing = renew(stamps->sharing, is_shared);
	stamps->skipping = renew(stamps->skipping, completion.is_skipped);
	if (stamps->lagging && !stamps->skipping && damage_ns + NS_PER_MS > time_ns)
		stamp = (struct stamp){ max_i64(time_ns, damage_ns), damage_ns + NS_PER_MS };
	else if (is_shared && time_ns + 2 * stamps->refresh_ns < completion.read.earliest_ns)
		/* Xwayland's stamp stands still while a window is out of sight. */
		stamp = completion.read;
	else if (stamps->sharing || stamps->skipping)
		stamp.latest_ns += stamps->refresh_ns;

	/* A move to another monitor can set the stamps back by part of a refresh. */
	stamps->earliest_ns = stamp.earliest_ns = max_i64(stamp.earliest_ns, stamps->earliest_ns);
	stamp.latest_ns = max_i64(stamp.latest_ns, stamp.earliest_ns);
	stamps->completion_ns = time_ns;
	stamps->damage_ns = 0;
	return stamp;
}
