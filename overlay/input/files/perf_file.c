#include "perf_file.h"

#include <stdlib.h>
#include <unistd.h>

enum { FEATURE_TRACING_DATA = 1, FEATURE_DIRECTORY = 24, SECTION_LIMIT = TRACING_DATA_LIMIT };

struct section {
	uint64_t offset, size;
};

struct file_header {
	uint64_t magic, size;
	uint64_t entry_size; /* in `attrs`: an attribute, then the section that holds its ids */
	struct section attrs, data, unused;
	uint64_t features[4];
};

static bool read_at(const struct input *input, uint64_t offset, void *bytes, size_t size)
{
	return offset <= INT64_MAX && pread(input->fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* The caller frees it. NULL if it is not all there. */
static char *load_section(const struct input *input, struct section section)
{
	if (section.size > SECTION_LIMIT || section.size > (uint64_t)input->file_size)
		return NULL;

	char *bytes = reallocate(NULL, (size_t)section.size, 1);

	if (read_at(input, section.offset, bytes, (size_t)section.size))
		return bytes;
	free(bytes);
	return NULL;
}

static bool read_event(const struct input *input, const char *entry, size_t entry_size,
		       struct perf_events *events, struct error *error)
{
	struct section section;
	struct cursor attr = { .at = entry, .left = entry_size - sizeof(section) };

	memcpy(&section, entry + attr.left, sizeof(section));

	char *ids = load_section(input, section);
	bool is_read =
		ids ? perf_events_add(events, attr,
				      (struct cursor){ .at = ids, .left = (size_t)section.size },
				      error)
		    : error_set(error, "its list of events is cut off or damaged");

	free(ids);
	return is_read;
}

static bool read_events(const struct input *input, const struct file_header *header,
			struct perf_events *events, struct error *error)
{
	char *entries = header->entry_size > sizeof(struct section)
				? load_section(input, header->attrs)
				: NULL;
	bool is_read = true;

	if (!entries)
		return error_set(error, "its list of events is cut off or damaged");
	for (size_t i = 0; is_read && i < header->attrs.size / header->entry_size; i++)
		is_read = read_event(input, entries + i * header->entry_size,
				     (size_t)header->entry_size, events, error);
	free(entries);
	return is_read;
}

static bool read_formats(const struct input *input, const struct file_header *header,
			 struct perf_events *events, struct error *error)
{
	/* After the records comes one section for each feature. Only feature 0 is before ours. */
	struct section section;
	uint64_t offset = header->data.offset + header->data.size +
			  (header->features[0] & 1) * sizeof(section);
	bool is_listed = read_at(input, offset, &section, sizeof(section));

	if (is_listed && section.size > TRACING_DATA_LIMIT &&
	    section.size < (uint64_t)input->file_size)
		return error_set(error, TRACING_DATA_REFUSAL);

	char *data = is_listed ? load_section(input, section) : NULL;

	if (!data)
		return error_set(error, "it is cut off before the event formats, which perf writes "
					"last, so its samples cannot be read. Copy it again");

	bool is_read = perf_events_add_tracing_data(
		events, (struct cursor){ .at = data, .left = (size_t)section.size }, error);

	free(data);
	return is_read;
}

bool perf_file_read_header(struct input *input, struct perf_events *events, struct error *error)
{
	struct file_header header;

	if (!read_at(input, 0, &header, sizeof(header)))
		return error_set(error, "it is cut off within its header");
	if (header.features[0] >> FEATURE_DIRECTORY & 1)
		return error_set(error,
				 "it is one part of a `perf record --threads` folder. Try "
				 "`perf script --ns -F +pid -i FOLDER | gpu-overlay report -`");
	if (!header.data.size)
		return error_set(error,
				 "`perf record` is still running or was killed, so it has not "
				 "written the event formats. Stop it with Ctrl-C, or use "
				 "`gpu-overlay record`, whose files survive being killed");
	if (!read_events(input, &header, events, error))
		return false;
	if ((header.features[0] >> FEATURE_TRACING_DATA & 1) &&
	    !read_formats(input, &header, events, error))
		return false;
	return input_select(input, header.data.offset, header.data.size) ||
	       error_set(error, "it is cut off, or its header is damaged");
}
