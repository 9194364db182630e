/* Records in, snapshots out: a decoder joined to an account. */
#ifndef CLI_ANALYSER_H
#define CLI_ANALYSER_H

#include "../options/options.h"
#include "stream/decode.h"

struct analyser {
	struct decoder *decoder;
	struct account *account;
};

void analyser_init(struct analyser *analyser, const struct options *options, bool keeps_intervals);
void analyser_finish(struct analyser *analyser);

/* The whole run, after its last record. */
struct snapshot *analyser_take_total(struct analyser *analyser);

#endif
