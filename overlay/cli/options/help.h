#ifndef OPTIONS_HELP_H
#define OPTIONS_HELP_H

#include "options.h"

void help_write(FILE *out, enum command command);

#endif
