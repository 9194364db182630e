#include "settings.h"

#include "value.h"

#include <stdlib.h>

bool settings_add(struct settings *settings, const struct option_spec *spec, const char *name,
		  const char *text, struct error *error)
{
	struct options trial = { 0 };
	struct error cause;

	if (!*text && spec->value_name)
		return error_set(error, "%s needs a value", name);
	if (!value_store(&trial, spec, text, &cause))
		return error_set(error, "%s cannot be '%.80s': %s", name, text, cause.text);
	settings->items = grow_array(settings->items, &settings->capacity, settings->count + 1,
				     sizeof(*settings->items));
	settings->items[settings->count++] = (struct setting){ spec, duplicate_text(text) };
	return true;
}

void settings_apply(const struct settings *settings, struct options *options)
{
	struct error unused;

	for (size_t i = 0; i < settings->count; i++) {
		const struct setting *setting = &settings->items[i];

		if (option_applies(setting->spec, options->command))
			value_store(options, setting->spec, setting->text, &unused);
	}
}

void settings_finish(struct settings *settings)
{
	for (size_t i = 0; i < settings->count; i++)
		free(settings->items[i].text);
	free(settings->items);
	*settings = (struct settings){ 0 };
}

void options_finish(struct options *options)
{
	settings_finish(&options->from_flags);
	settings_finish(&options->from_files);
}
