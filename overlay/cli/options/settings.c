#include "settings.h"

#include "hotkeys.h"
#include "value.h"

#include <stdlib.h>
#include <string.h>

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
	settings->items[settings->count++] = (struct setting){ spec, duplicate_text(text), NULL };
	return true;
}

void settings_apply(const struct settings *settings, struct options *options)
{
	struct error unused;

	for (size_t i = 0; i < settings->count; i++) {
		const struct setting *setting = &settings->items[i];

		if (!setting->game && option_applies(setting->spec, options->command))
			value_store(options, setting->spec, setting->text, &unused);
	}
}

void settings_finish(struct settings *settings)
{
	for (size_t i = 0; i < settings->count; i++) {
		free(settings->items[i].text);
		free(settings->items[i].game);
	}
	free(settings->items);
	*settings = (struct settings){ 0 };
}

void options_store_defaults(struct options *options)
{
	struct error unused;

	for (size_t i = 0; i < option_spec_count; i++) {
		if (option_specs[i].initial)
			value_store(options, &option_specs[i], option_specs[i].initial, &unused);
	}
}

static bool is_for_game(const struct setting *setting, const char *game)
{
	return game && setting->game && is_word(game, strlen(game), setting->game);
}

bool settings_have_game(const struct settings *settings, const char *game)
{
	for (size_t i = 0; i < settings->count; i++) {
		if (is_for_game(&settings->items[i], game))
			return true;
	}
	return false;
}

/* The texts stay the setting's. */
static void borrow(struct settings *order, const struct setting *setting)
{
	order->items =
		grow_array(order->items, &order->capacity, order->count + 1, sizeof(*order->items));
	order->items[order->count++] = (struct setting){ setting->spec, setting->text, NULL };
}

static void borrow_section(struct settings *order, const struct settings *settings,
			   const char *game)
{
	for (size_t i = 0; i < settings->count; i++) {
		const struct setting *setting = &settings->items[i];

		if (game ? is_for_game(setting, game) : !setting->game && !setting->spec->is_fixed)
			borrow(order, setting);
	}
}

void options_settle(struct options *options, const struct settings *of_files, const char *game)
{
	struct settings order = { 0 };

	*options = (struct options){ .command = options->command,
				     .input = options->input,
				     .runs = options->runs,
				     .run_command = options->run_command,
				     .ctl_action = options->ctl_action,
				     .from_flags = options->from_flags,
				     .from_files = options->from_files,
				     .files_stamp = options->files_stamp };
	for (size_t i = 0; i < options->from_files.count; i++) {
		if (options->from_files.items[i].spec->is_fixed)
			borrow(&order, &options->from_files.items[i]);
	}
	borrow_section(&order, of_files, NULL);
	if (game)
		borrow_section(&order, of_files, game);
	for (size_t i = 0; i < options->from_flags.count; i++) {
		const struct setting *setting = &options->from_flags.items[i];

		if (!setting->game || is_for_game(setting, game))
			borrow(&order, setting);
	}
	options_store_defaults(options);
	settings_apply(&order, options);
	hotkeys_settle(options, &order);
	free(order.items);
}

void options_finish(struct options *options)
{
	settings_finish(&options->from_flags);
	settings_finish(&options->from_files);
}
