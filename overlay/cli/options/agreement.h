/* Refuses flags that are each right, but wrong together. */
#ifndef OPTIONS_AGREEMENT_H
#define OPTIONS_AGREEMENT_H

#include "options.h"

bool check_flags_agree(const struct options *options, struct error *error);

#endif
