/* Each gives an empty line where it finds nothing. */
#ifndef SETUP_MACHINE_H
#define SETUP_MACHINE_H

#include "line.h"

struct line machine_cpu(const char *procfs);
struct line machine_memory(const char *procfs);
struct line machine_distribution(void);
struct line machine_desktop(void);

#endif
