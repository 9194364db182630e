/* The live OA stream of one GPU, or the reason why there is none. */
#ifndef SENSORS_LIVE_OA_H
#define SENSORS_LIVE_OA_H

#include "gpu.h"

struct live_oa;

/* Never fails. Takes the stream from `grants`, or else opens it itself. */
struct live_oa *live_oa_open(const struct gpus *gpus, struct sensor_grants *grants);
void live_oa_close(struct live_oa *oa);

/* Puts what has arrived since the last call, and says once what there is to say. */
void live_oa_collect(struct live_oa *oa, int64_t time_ns, const struct record_sink *sink);

#endif
