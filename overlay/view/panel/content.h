/*
 * What the panel says: every word, figure and graph point, and nothing of where it goes. The
 * pixel layout and the terminal both draw from this, so they cannot disagree.
 */
#ifndef VIEW_CONTENT_H
#define VIEW_CONTENT_H

#include "../draw/phrase.h"
#include "../draw/series.h"
#include "common/text.h"
#include "view/render.h"

enum {
	CLIENT_ROW_LIMIT = 5,
	THREAD_ROW_LIMIT = 3,
	ROW_LIMIT = CLIENT_ROW_LIMIT + THREAD_ROW_LIMIT + 1,
	CHART_SERIES_LIMIT = 3,
	TILE_LIMIT = 20,
	LEADING_FIGURES = 2,
	HITCH_LABEL_LIMIT = 24,
	TALLIED_CAUSES = 4,
	FACT_LIMIT = 6,
	WARNING_LIMIT = 4,
	WARNING_LINE_LIMIT = 2,
	MESSAGE_LINE_LIMIT = 4,
};

/* A left and a right part. Where they do not fit, the left one gives way. */
struct line {
	struct phrase left, right;
};

/* One of the chosen fields: "GPU 97%", "1% low 66 fps". Texts are "" where there is none. */
struct figure {
	const char *group, *label, *unit;
	struct short_text value;
	const char *widest; /* of its usual values */
};

struct figures {
	struct figure items[FIELD_LIMIT];
	size_t count;
	bool has_first; /* the first field that was asked for was measured */
};

/* How the client stands with the GPU: "41% blocked on GPU". */
struct share {
	struct short_text value; /* "" for none */
	const char *caption;
	struct phrase aside; /* what the figure leaves out */
};

/* Where a usual frame goes. */
struct budget_bar {
	struct budget_part {
		enum cause cause;
		int64_t ns;
		int16_t end; /* as a point of a series; it begins where the part before it ends */
	} parts[CAUSE_COUNT];
	size_t count; /* 0 for no bar */
};

struct headline {
	struct line title;  /* the client, and its GPU */
	struct share share; /* shown only without a budget */
	struct budget_bar budget;
	struct phrase verdict;
	char why_no_frames[128];
};

/* What the small layouts say for a few seconds. */
struct news {
	struct phrase title; /* empty for none */
	char detail[PHRASE_TEXT_SIZE];
};

/* The hitches so far. Each wording names one more of the causes that cost most. */
struct tally {
	struct phrase wordings[TALLIED_CAUSES];
	size_t count;
};

/* Series on one axis, back to front. */
struct chart {
	struct series series[CHART_SERIES_LIMIT];
	size_t count;
};

struct graph {
	bool is_shown;
	struct chart chart;
	int16_t rule; /* the height of the labelled line; 0 for none */
	struct short_text rule_label;
	struct short_text top_label; /* "" where nothing rises above the line */
	/* A graph of frames marks hitches, and any other marks stalls. */
	bool marks_hitches;
	struct hitch_mark {
		uint32_t us; /* 0 for none */
		uint8_t first_bin, ink;
	} hitches[HISTORY_BINS]; /* by the bin in which each ends */
	bool has_stall[HISTORY_BINS];
	const char *placeholder; /* in place of an empty chart */
};

/* A hitch's length, under the graph. */
struct hitch_label {
	int left, right;
	enum ink ink;
	struct short_text text;
};

enum column {
	COLUMN_REQUESTS,
	COLUMN_WAITS,
	COLUMN_BLOCKED,
	COLUMN_LONGEST,
	COLUMN_BUSY,
	COLUMN_MEMORY,
	COLUMN_COUNT,
};

extern const char *const column_titles[COLUMN_COUNT];

/* A narrow table keeps the first of these. */
extern const enum column columns_by_worth[COLUMN_COUNT];

enum row_kind { ROW_CLIENT, ROW_THREAD, ROW_OTHERS };

struct row {
	enum row_kind kind;
	enum ink ink;
	struct phrase name;
	const struct client_figures *client; /* NULL in the other kinds */
	struct phrase engines, behind;       /* of a client */
	struct short_text cells[COLUMN_COUNT];
	struct series spark;
	int16_t meter; /* its share of the GPU, as a point of a series */
};

struct table {
	bool has_column[COLUMN_COUNT];
	const char *spark_title; /* NULL without sparklines */
	struct row rows[ROW_LIMIT];
	size_t row_count; /* 0 for no table */
};

/* One gauge with its small graph. */
struct tile {
	struct line line;
	struct chart chart;
	int16_t meter; /* in place of a chart, as one of its points */
};

struct content {
	enum panel_layout layout;
	struct headline headline;
	struct figures figures;
	struct phrase marks; /* of the demo, of a recording, and of warnings that have no room */
	struct news news;
	struct phrase status; /* of the bar: the message, the news or the verdict */
	struct graph graph;
	struct line latest; /* hitch, or without frames stall; empty when not shown */
	struct tally tally;
	struct table table;
	struct tile tiles[TILE_LIMIT];
	size_t tile_count;
	struct phrase facts[FACT_LIMIT]; /* other GPUs, and OA counters */
	size_t fact_count;
	char warnings[WARNING_LIMIT][128];
	size_t warning_count;
	char advice[128];   /* what would measure more, at the start of a run */
	struct line footer; /* refresh rates, and hints */
	char message[640];  /* takes the footer's place */
	enum ink message_ink;
};

/* How much of what the user asked for there is room for. */
struct allowance {
	struct panel_view view;
	size_t client_rows;
	size_t figure_limit;
	bool has_facts, has_tally, has_news;
};

struct allowance allowance_in_full(const struct panel_view *view);

/* Gives up the least important part that is left, or else the layout. False once it is the bar. */
bool allowance_reduce(struct allowance *allowance, const struct panel_view *view);

void content_fill(struct content *content, const struct snapshot *snapshot,
		  const struct allowance *allowance);

/* The parts of content_fill(). Each takes zeroed content. */
void headline_fill(struct headline *headline, const struct snapshot *snapshot);
void figures_fill(struct figures *figures, const struct snapshot *snapshot,
		  const struct panel_settings *settings);
void news_fill(struct news *news, const struct snapshot *snapshot);
void latest_fill(struct line *line, const struct snapshot *snapshot);
void tally_fill(struct tally *tally, const struct snapshot *snapshot);
void graph_fill(struct graph *graph, const struct snapshot *snapshot);
void table_fill(struct table *table, const struct snapshot *snapshot,
		const struct allowance *allowance);
void engine_tiles_fill(struct content *content, const struct snapshot *snapshot);
void sensor_tiles_fill(struct content *content, const struct snapshot *snapshot);

/* The words before a figure's value, and all of it. `before` is its left neighbour, or NULL. */
void describe_label(struct phrase *phrase, const struct figure *figure,
		    const struct figure *before);
void describe_figure(struct phrase *phrase, const struct figure *figure,
		     const struct figure *before, unsigned flags);

/* "Intel Arc A750 · i915 · 96% · 2400 MHz" */
void describe_gpu(struct phrase *phrase, const struct gpu_figures *gpu, int64_t duration_ns);

/* "18.2 ms stall, behind obs (est. 11.0 ms)" */
void describe_stall(struct phrase *phrase, const struct stall *stall);

/* "74 ms hitch", in its cause's colour */
void describe_hitch(struct phrase *phrase, const struct hitch *hitch);

/* "74 ms": no decimals where they would be noise. */
struct short_text format_hitch_length(int64_t ns);

/* The fullest wording that fits, or the first. Empty where there is no tally. */
const struct phrase *tally_within(const struct tally *tally, const struct ruler *ruler, int width);

/* For a graph `width` wide, from the left. Where labels would touch, the longest hitch keeps its.
 */
size_t label_hitches(struct hitch_label labels[HITCH_LABEL_LIMIT], const struct graph *graph,
		     const struct ruler *ruler, int width);

/* The least of 1, 2, 5, 10, 20 and so on that is not below `value`. */
double round_up_plainly(double value);

/* Whether any wait of the client shows, in this interval or in its history. */
bool has_visible_waits(const struct client_figures *client);

/* "blocked", or "work outstanding" where only helpers wait. */
const char *blocked_name(const struct client_figures *client);

/* The leading GPU's, or else the machine's; NULL if it was not read. */
const struct gauge_figures *find_gauge(const struct snapshot *snapshot, enum gauge_kind kind);

/* On one scale for all rows: blocked time, or requests where nobody is seen to wait. */
void sparks_fill(struct table *table, const struct snapshot *snapshot);

/* Adds the gauge's readings, one point each. A missing gauge adds nothing. */
void chart_add_gauge(struct chart *chart, const struct gauge_figures *gauge, double top,
		     enum ink ink);

#endif
