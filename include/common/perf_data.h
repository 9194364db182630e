/* What perf.data holds beyond the kernel's records, as its writer and its reader both need it. */
#ifndef PERF_DATA_H
#define PERF_DATA_H

#include <linux/perf_event.h>

#define PERF_DATA_MAGIC "PERFILE2"
#define TRACING_DATA_MAGIC "\027\010Dtracing" /* trace.dat begins with it too */

/* The body of the round that ends a whole recording of ours. perf ignores it. */
#define PERF_DATA_END_MARK "finished"

enum { PERF_DATA_PIPE_HEADER_SIZE = 16 };

enum perf_data_type {
	PERF_DATA_ATTR = 64,
	PERF_DATA_TRACING = 66, /* its data follows, outside the record's size */
	PERF_DATA_FINISHED_ROUND = 68,
	PERF_DATA_AUXTRACE = 71, /* likewise */
	PERF_DATA_COMPRESSED = 81,
	PERF_DATA_COMPRESSED_PADDED = 83,
};

#endif
