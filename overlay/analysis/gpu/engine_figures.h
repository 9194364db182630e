/* Reads the engines out as figures. */
#ifndef ACCOUNT_ENGINE_FIGURES_H
#define ACCOUNT_ENGINE_FIGURES_H

#include "requests.h"

/* Fills in the engines and the GPUs. */
void engine_figures_fill(const struct requests *requests, size_t window, struct snapshot *snapshot);

#endif
