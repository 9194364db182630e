/* redraw SCALE: the CPU time of one panel_draw() of the demo, beside a draw of the whole panel. */
#include "tests/support/demo_run.h"

#include "view/render.h"

#include <stdlib.h>
#include <time.h>

enum { WARM_UP = 24, DRAWS = 200, EVICTING_BYTES = 64 << 20, CACHE_LINE = 64 };

static double cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* A game runs between two refreshes, and leaves nothing of ours in the caches. */
static void evict_caches(void)
{
	static volatile char bytes[EVICTING_BYTES];

	for (size_t i = 0; i < sizeof(bytes); i += CACHE_LINE)
		bytes[i]++;
}

static int compare_times(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static void measure(struct panel *panel, double scale, bool draws_whole)
{
	struct demo_run run = demo_run_start((struct account_observer){ 0 });
	struct panel_view view = { true, SECTIONS_DEFAULT, .hints = "F6 hide · F7 clients" };
	double times[WARM_UP + DRAWS], *kept = times + WARM_UP;

	for (int i = 0; i < WARM_UP + DRAWS; i++) {
		struct snapshot *snapshot = demo_run_interval(&run, 500 * NS_PER_MS);
		/* A new opacity leaves nothing to keep but the glyphs. */
		struct panel_style style = { scale, .opacity = draws_whole && i % 2 ? 0.8 : 0.85 };

		evict_caches();
		times[i] = cpu_ms();
		panel_draw(panel, snapshot, &view, &style);
		times[i] = cpu_ms() - times[i];
		snapshot_destroy(snapshot);
	}
	qsort(kept, DRAWS, sizeof(*kept), compare_times);
	printf("scale %g, %-13s %.2f ms (%.2f to %.2f)\n", scale,
	       draws_whole ? "whole panel:" : "what changed:", kept[DRAWS / 2], kept[DRAWS / 10],
	       kept[DRAWS * 9 / 10]);
	demo_run_finish(&run);
}

int main(int argc, char **argv)
{
	struct error error;
	struct panel *panel = panel_create(&error);
	double scale = argc > 1 ? strtod(argv[1], NULL) : 1;

	if (!panel) {
		fprintf(stderr, "redraw: %s\n", error.text);
		return EXIT_FAILURE;
	}
	measure(panel, scale, false);
	measure(panel, scale, true);
	panel_destroy(panel);
	return EXIT_SUCCESS;
}
