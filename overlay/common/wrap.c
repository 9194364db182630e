#include "common/wrap.h"

#include "common/text.h"

#include <string.h>

void write_wrapped(FILE *out, const char *text, size_t column, const char *margin, size_t width)
{
	for (;;) {
		size_t length = text_bytes_within(text, width > column ? width - column : 0);
		const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;

		length = space ? (size_t)(space - text) : length + strcspn(text + length, " ");
		fprintf(out, "%.*s\n", (int)length, text);
		text += length + strspn(text + length, " ");
		if (!*text)
			return;
		fputs(margin, out);
		column = strlen(margin);
	}
}
