/* A format file, and then the same bytes as a sample of that format. */
#include "stream/decode.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void drop_event(void *context, const struct event *event)
{
	(void)context;
	(void)event;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error error = { "" };
	struct record_format *format = record_format_parse("", (const char *)data, size, &error);

	if (!format && !error.text[0])
		abort();
	if (!format)
		return 0;

	struct decoder *decoder = decoder_create((struct event_sink){ drop_event, NULL });

	decoder_put(decoder, &(struct record){ .kind = RECORD_ENABLED, .format = format });
	decoder_put(decoder, &(struct record){ .kind = RECORD_SAMPLE,
					       .format = format,
					       .data = data,
					       .size = (uint32_t)(size % RECORD_SIZE_LIMIT) });
	decoder_destroy(decoder);
	record_format_destroy(format);
	return 0;
}
