/* Reads one client's tallies out as figures. */
#ifndef ACCOUNT_CLIENT_FIGURES_H
#define ACCOUNT_CLIENT_FIGURES_H

#include "gpu/wait_figures.h"

struct client_figures client_figures_of(const struct wait_figures *waits, struct client *client,
					size_t window, const struct snapshot *snapshot);

#endif
