/*
 * The record: what sources yield, the order stage sorts, the recorder stores and the decoder
 * reads. Only the decoder looks inside a payload.
 */
#ifndef RECORD_H
#define RECORD_H

#include "common/base.h"

struct tep_event;

enum { FORMAT_TEXT_LIMIT = 1 << 20, RECORD_SIZE_LIMIT = 1 << 16 };

/* A pid, tid or CPU that the source does not know. */
enum { ID_UNKNOWN = -1 };

/* Sources refuse later times, so that differences and small multiples cannot overflow. */
#define RECORD_TIME_LIMIT (INT64_C(1) << 62)

enum field_shape {
	FIELD_NUMBER,         /* 1, 2, 4 or 8 bytes */
	FIELD_ARRAY,          /* `size` bytes in place, a fixed string among them */
	FIELD_DYNAMIC_STRING, /* __data_loc: the offset in the low 16 bits, the length above */
};

/* As the format file claims: check `offset` and `size` against each payload. */
struct record_field {
	char *name;
	uint32_t offset, size, element_size;
	enum field_shape shape;
	bool is_signed, is_pointer;
};

/* One tracepoint of one source. It lives until that source is destroyed. */
struct record_format {
	char *system; /* "" where trace text does not give it */
	char *name;
	bool is_text; /* payloads are the printed "key=value" text, and there are no fields */
	bool is_byte_swapped;
	uint32_t id;
	char *text; /* the format file, for the recorder; NULL where the source has none */
	struct record_field *fields; /* without the common_ ones */
	size_t field_count;
};

struct record_format *record_format_parse(const char *system, const char *text, size_t size,
					  struct error *error);
struct record_format *record_format_from_tep(struct tep_event *event);
struct record_format *record_format_for_text(const char *system, const char *name);
void record_format_destroy(struct record_format *format);
const struct record_field *record_format_field(const struct record_format *format,
					       const char *name);

enum record_kind {
	RECORD_SAMPLE,  /* a hit of `format`, with its payload */
	RECORD_ENABLED, /* `format` is being recorded, whether or not it ever fires; time 0 */
	RECORD_COMM,    /* the thread is now called `data`: `size` bytes, not NUL-terminated */
	RECORD_EXEC,    /* as RECORD_COMM, caused by exec */
	RECORD_FORK,    /* the thread is new, and so is its process if pid equals tid */
	RECORD_EXIT,    /* the thread ended */
	RECORD_LOST,    /* `lost` events were dropped before this time; 0 if nobody counted them */
	RECORD_HORIZON, /* the source expects no more records older than this time */
};

/* `data` belongs to whoever handed the record over, until the next call to them. */
struct record {
	int64_t time_ns; /* 0 for what was true before the recording began */
	const struct record_format *format;
	const void *data; /* not aligned */
	uint32_t size;    /* at most RECORD_SIZE_LIMIT */
	enum record_kind kind;
	int32_t pid, tid, cpu;
	union {
		struct {
			int32_t pid, tid;
		} parent;     /* RECORD_FORK */
		int64_t lost; /* RECORD_LOST */
	};
};

/* Where a stage that pushes its records puts them. */
struct record_sink {
	void (*put)(void *context, const struct record *record);
	void *context;
};

#endif
