/* The counters of i915's OA unit, from its stream of records to EVENT_OA and EVENT_OA_CONTEXT. */
#ifndef OA_H
#define OA_H

#include "common/record.h"

/* The metric set that a live stream prefers. */
#define OA_BASIC_SET "RenderBasic"

/* All that it takes to read one GPU's reports. */
struct oa_device {
	uint64_t timestamp_hz;
	uint32_t pci_id;
	uint32_t format;   /* enum drm_i915_oa_format */
	uint32_t eu_count; /* 0 if unknown */
	char set_name[36]; /* as IGT names the metric set; "" if unknown */
};

_Static_assert(sizeof(struct oa_device) == sizeof(uint64_t) + 3 * sizeof(uint32_t) + 36,
	       "padding would carry stray bytes out of the capture process");

struct oa_reader;

/* NULL for a report format or a timestamp frequency that makes no sense. */
struct oa_reader *oa_reader_create(const struct oa_device *device, struct error *error);
void oa_reader_destroy(struct oa_reader *reader);

enum { OA_RECORD_HEADER_SIZE = 8 };

struct oa_record {
	uint32_t type;
	const char *payload; /* not aligned */
	size_t payload_size;
};

enum oa_framing { OA_RECORD_WHOLE, OA_RECORD_CUT, OA_RECORD_BROKEN };

/* Finds the record at the start of `bytes`. */
enum oa_framing oa_record_parse(const char *bytes, size_t size, struct oa_record *record);

/* Takes one of the kernel's records, and skips other types. False for a report of the wrong size.
 */
bool oa_reader_take(struct oa_reader *reader, const struct oa_record *record);

/* Counts a gap, and starts again from the next report, however old that seems. */
void oa_reader_restart(struct oa_reader *reader);

struct oa_progress {
	int64_t reports, old_reports; /* in the open window, and kept out of it */
	int64_t window_ns;            /* how far the open window has come */
	int64_t position_ns;          /* from the first report to the latest, gaps included */
};

struct oa_progress oa_reader_progress(const struct oa_reader *reader);

/* How long after the first report the render engine's timestamp register read `ticks`. */
int64_t oa_reader_ns_until(const struct oa_reader *reader, uint64_t ticks);

/* Puts the open window, unless it is empty, and any new notes. The next starts where it ends. */
void oa_reader_close_window(struct oa_reader *reader, int64_t time_ns,
			    const struct record_sink *sink);

/* Stored in a grant, between two programs of one build. */
enum oa_obstacle {
	OA_NO_OBSTACLE,
	OA_ASLEEP,
	OA_NO_NODE, /* with an errno */
	OA_NO_METRIC_SET,
	OA_UNKNOWN_FORMAT,
	OA_BUSY,
	OA_NO_PRIVILEGE,
	OA_REFUSED, /* with an errno */
};

/* The format of this GPU's reports, or 0 for a GPU that we do not know. */
uint32_t oa_format_of(uint32_t pci_id);

/* Whether this folder in sysfs's metrics/ is OA_BASIC_SET. */
bool oa_is_basic_set(const char *uuid);

/*
 * Opens a stream that never blocks on the metric set with this id, and completes `device`, whose
 * `pci_id` and `format` are set. A negative errno on failure. Needs only libc.
 */
int oa_stream_open(int node, uint64_t metric_set, struct oa_device *device);

#endif
