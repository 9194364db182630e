/* Any text is either taken as a config file or refused with a line that it has. */
#include "overlay/cli/options/config.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = memcpy(allocate(size + 1, 1), data, size);
	struct options options = { 0 };
	struct config_mistake mistake = config_parse(&options.from_files, text, COMMAND_LIVE);

	if (!mistake.line)
		options_settle(&options, &options.from_files, "racer");
	else if (mistake.line < 1 || (size_t)mistake.line > size || !mistake.error.text[0])
		abort();
	options_finish(&options);
	free(text);
	return 0;
}
