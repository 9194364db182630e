/* Records in, snapshots out: a decoder joined to an account. */
#ifndef APP_TALLY_H
#define APP_TALLY_H

#include "../options/options.h"
#include "stream/decode.h"

struct tally {
	struct decoder *decoder;
	struct account *account;
};

void tally_init(struct tally *tally, const struct options *options, bool keeps_intervals);
void tally_finish(struct tally *tally);

/* The whole run, after its last record. */
struct snapshot *tally_take_total(struct tally *tally);

#endif
