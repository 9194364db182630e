/* Any text is either taken as a config file or refused with a line that it has. */
#include "overlay/cli/options/config.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = memcpy(allocate(size + 1, 1), data, size);
	struct options options = { 0 };
	struct error error = { "" };
	int line = 0;

	if (config_parse(&options.from_files, text, &line, &error))
		settings_apply(&options.from_files, &options);
	else if (line < 1 || (size_t)line > size || !error.text[0])
		abort();
	options_finish(&options);
	free(text);
	return 0;
}
