/* Takes the place of sysprof.c in a build with SYSPROF=0. */
#include "view/exporter.h"

struct exporter *exporter_open_sysprof(FILE *out, struct error *error)
{
	(void)out;
	error_set(error, "this build has no Sysprof support: build with SYSPROF=1, or use --to "
			 "perfetto");
	return NULL;
}
