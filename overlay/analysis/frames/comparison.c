/*
 * Frames are not independent of their neighbours, so their number says little of how sure a figure
 * is. Each run is cut into ten parts of equal time, and a figure's ratio between two runs is taken
 * again with the same part left out of both: the block jackknife. Scenes that both runs share then
 * cancel out, and a ratio that hangs on one part, as a low does on a single hitch, is unsure.
 */
#include "analysis/comparison.h"

#include "../lengths.h"

#include <math.h>

enum { PARTS = 10, WHOLE = PARTS, LEAST_FRAMES = 100 };

/* Student's t for 99%, both sides, with PARTS - 1 degrees of freedom. */
#define T_VALUE 3.25
#define HITCH_SIGNIFICANCE 0.01

/* What shifts a whole run, such as heat or where memory fell, shows in none of its parts. */
static const double least_margins[MEASURE_COUNT] = {
	[MEASURE_FRAME_RATE] = 0.03, [MEASURE_LOW] = 0.10,           [MEASURE_TENTH_LOW] = 0.20,
	[MEASURE_GPU_POWER] = 0.05,  [MEASURE_PACKAGE_POWER] = 0.05,
};

/* The jackknife fails for a low that is only the longest frame or two. */
static const size_t least_frames[MEASURE_COUNT] = {
	[MEASURE_LOW] = 300, [MEASURE_TENTH_LOW] = 3000
};

/* Each measure without each part, and at WHOLE with all of them. */
struct estimates {
	double values[PARTS + 1][MEASURE_COUNT];
};

static size_t part_at(const struct game_run *run, int64_t time_ns)
{
	double first_ns = (double)run->frames[0].end_ns;
	double span_ns = (double)run->frames[run->frame_count - 1].end_ns - first_ns + 1;

	return (size_t)fmin(fmax(((double)time_ns - first_ns) / span_ns * PARTS, 0), PARTS - 1);
}

static double rate_of(int64_t frame_ns)
{
	return frame_ns > 0 ? NS_PER_S / (double)frame_ns : 0;
}

static void fill_curve(struct compared_run *compared, const struct lengths *all)
{
	for (int i = 0; i < CURVE_POINTS; i++) {
		double share = pow(10, -(double)i * CURVE_DECADES / (CURVE_POINTS - 1));

		compared->curve_ns[i] =
			lengths_nth_longest(all, (int64_t)ceil(share * (double)all->count));
	}
}

static void estimate_frames(struct compared_run *compared, struct estimates *estimates)
{
	const struct game_run *run = &compared->run;
	struct lengths parts[PARTS] = { 0 }, kept = { 0 };

	for (size_t i = 0; i < run->frame_count; i++)
		lengths_add(&parts[part_at(run, run->frames[i].end_ns)],
			    run->frames[i].duration_ns);
	for (size_t left_out = 0; left_out <= WHOLE; left_out++) {
		double *values = estimates->values[left_out];

		lengths_clear(&kept);
		for (size_t part = 0; part < PARTS; part++) {
			if (part != left_out)
				lengths_merge(&kept, &parts[part]);
		}
		values[MEASURE_FRAME_RATE] = rate_of(mean_of(kept.total, kept.count));
		if (run->is_sampled)
			continue;
		values[MEASURE_LOW] = rate_of(lengths_mean_of_longest(&kept, 100));
		values[MEASURE_TENTH_LOW] = rate_of(lengths_mean_of_longest(&kept, 1000));
	}
	fill_curve(compared, &kept);
	compared->played_ns =
		run->is_sampled ? run->frames[run->frame_count - 1].end_ns - run->frames[0].end_ns
				: kept.total;
	lengths_finish(&kept);
	for (size_t part = 0; part < PARTS; part++)
		lengths_finish(&parts[part]);
}

static void estimate_power(const struct game_run *run, enum gauge_kind kind, enum measure measure,
			   struct estimates *estimates)
{
	double sums[PARTS + 1] = { 0 }, counts[PARTS + 1] = { 0 }, sum = 0, count = 0;

	for (size_t i = 0; i < run->reading_count; i++) {
		const struct logged_reading *reading = &run->readings[i];
		double watts = (double)reading->value / 1e6;

		if (reading->kind != kind || !game_run_has_reading(run, reading) ||
		    reading->time_ns < run->frames[0].end_ns ||
		    reading->time_ns > run->frames[run->frame_count - 1].end_ns)
			continue;
		sums[part_at(run, reading->time_ns)] += watts;
		counts[part_at(run, reading->time_ns)]++;
		sum += watts;
		count++;
	}
	for (size_t left_out = 0; left_out <= WHOLE; left_out++) {
		if (count > counts[left_out])
			estimates->values[left_out][measure] =
				fmax((sum - sums[left_out]) / (count - counts[left_out]), 0);
	}
}

static struct change judge(const struct estimates *first, const struct estimates *other,
			   enum measure measure, double least_margin)
{
	double logs[PARTS + 1], mean = 0, squares = 0;

	for (size_t i = 0; i <= WHOLE; i++) {
		if (first->values[i][measure] <= 0 || other->values[i][measure] <= 0)
			return (struct change){ 0 };
		logs[i] = log(other->values[i][measure] / first->values[i][measure]);
	}
	for (size_t i = 0; i < PARTS; i++)
		mean += logs[i] / PARTS;
	for (size_t i = 0; i < PARTS; i++)
		squares += (logs[i] - mean) * (logs[i] - mean);

	double margin = fmax(T_VALUE * sqrt(squares * (PARTS - 1) / PARTS), log1p(least_margin));

	return (struct change){ true, fabs(logs[WHOLE]) > margin, exp(logs[WHOLE]), expm1(margin) };
}

/* Rounded stamps hide unevenness that a finer source shows. */
static double margin_of_rounding(const struct compared_run *first, const struct compared_run *other,
				 enum measure measure)
{
	int64_t step_ns = max_i64(first->run.rounding_ns, other->run.rounding_ns);

	if ((measure != MEASURE_LOW && measure != MEASURE_TENTH_LOW) ||
	    first->run.game->frame_source == other->run.game->frame_source)
		return 0;
	return (double)step_ns / NS_PER_S * fmax(first->values[measure], other->values[measure]);
}

/*
 * With equal rates, the hitches of both runs would fall into each as its share of the time says.
 * Hitches come in bursts, which that does not know of, so the rate must also have doubled or
 * halved.
 */
static bool counts_differ(int64_t first, int64_t other, double share_of_first)
{
	double total = (double)(first + other), chance = 0;
	bool has_fallen = (double)first / share_of_first > (double)other / (1 - share_of_first);
	int64_t rarer = has_fallen ? other : first;
	double share = has_fallen ? 1 - share_of_first : share_of_first;

	if ((double)rarer / share * 2 > (total - (double)rarer) / (1 - share))
		return false;
	for (int64_t i = 0; i <= rarer; i++) {
		double k = (double)i;

		chance += exp(lgamma(total + 1) - lgamma(k + 1) - lgamma(total - k + 1) +
			      k * log(share) + (total - k) * log1p(-share));
	}
	return 2 * chance < HITCH_SIGNIFICANCE;
}

static void judge_hitches(const struct compared_run *first, struct compared_run *other)
{
	const struct client_figures *before = first->run.game, *after = other->run.game;
	double share =
		(double)first->played_ns / ((double)first->played_ns + (double)other->played_ns);

	if (first->run.is_sampled || other->run.is_sampled || !(share > 0 && share < 1))
		return;
	other->hitches_differ = counts_differ(before->hitches, after->hitches, share);
	if (!first->run.total->paths_measured || !other->run.total->paths_measured)
		return;
	for (size_t cause = 0; cause < CAUSE_UNKNOWN; cause++)
		other->cause_differs[cause] = counts_differ(
			before->hitch_causes[cause].count, after->hitch_causes[cause].count, share);
}

void comparison_judge(struct comparison *comparison)
{
	struct estimates estimates[RUN_LIMIT] = { 0 };
	const struct compared_run *first = &comparison->runs[0];

	for (size_t i = 0; i < comparison->count; i++) {
		struct compared_run *other = &comparison->runs[i];

		estimate_frames(other, &estimates[i]);
		estimate_power(&other->run, GAUGE_POWER, MEASURE_GPU_POWER, &estimates[i]);
		estimate_power(&other->run, GAUGE_PACKAGE_POWER, MEASURE_PACKAGE_POWER,
			       &estimates[i]);
		for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
			other->values[measure] = estimates[i].values[WHOLE][measure];
		if (i == 0 || first->run.frame_count < LEAST_FRAMES ||
		    other->run.frame_count < LEAST_FRAMES)
			continue;
		for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
			if (first->run.frame_count < least_frames[measure] ||
			    other->run.frame_count < least_frames[measure])
				continue;
			other->changes[measure] = judge(
				&estimates[0], &estimates[i], measure,
				least_margins[measure] + margin_of_rounding(first, other, measure));
		}
		judge_hitches(first, other);
	}
}
