/*
 * The file is looked at when the overlay is awake anyway. Unlike inotify, that follows links,
 * editors that save by renaming, and a folder that does not exist yet.
 */
#include "config_watch.h"

#include "waiting.h"

#include <string.h>

/* A file is read once it has stayed the same this long, since an editor first empties it. */
#define LOOK_PERIOD_NS (250 * NS_PER_MS)

void config_watch_init(struct config_watch *watch, struct options *options, struct screen *screen)
{
	*watch = (struct config_watch){ .options = options,
					.screen = screen,
					.read_stamp = options->files_stamp,
					.seen_stamp = options->files_stamp };
}

void config_watch_finish(struct config_watch *watch)
{
	settings_finish(&watch->reread);
}

static const struct settings *in_force(const struct config_watch *watch)
{
	return watch->has_reread ? &watch->reread : &watch->options->from_files;
}

/* Changes nothing if the display refuses, as for a monitor that is not there. */
static bool apply(struct config_watch *watch, const struct settings *settings, struct error *error)
{
	struct options next = *watch->options;

	options_settle(&next, settings, watch->game);
	if (!screen_configure(watch->screen, watch->options, &next, error))
		return false;
	*watch->options = next;
	return true;
}

static const char *last_text(const struct settings *settings, const struct option_spec *spec)
{
	for (size_t i = settings->count; i-- > 0;) {
		if (settings->items[i].spec == spec)
			return settings->items[i].text;
	}
	return spec->initial ? spec->initial : "";
}

/* A key that has been edited but is read only at the start, or NULL. */
static const char *key_in_need_of_restart(const struct config_watch *watch)
{
	const struct options *options = watch->options;

	for (size_t i = 0; i < option_spec_count; i++) {
		const struct option_spec *spec = &option_specs[i];

		if (spec->is_fixed && option_applies(spec, options->command) &&
		    strcmp(last_text(&watch->reread, spec),
			   last_text(&options->from_files, spec)) != 0)
			return spec->key;
	}
	return NULL;
}

static void tell_refusal(struct config_watch *watch, const struct error *cause)
{
	struct error message;

	error_set(&message, "The old settings stay: %s", cause->text);
	screen_tell(watch->screen, true, message.text);
}

static void reread(struct config_watch *watch)
{
	struct settings settings = { 0 };
	struct error error, message = { "The config file was read again" };

	if (!settings_read_files(&settings, watch->options, &error) ||
	    !apply(watch, &settings, &error)) {
		settings_finish(&settings);
		tell_refusal(watch, &error);
		return;
	}
	settings_finish(&watch->reread);
	watch->reread = settings;
	watch->has_reread = true;

	const char *key = key_in_need_of_restart(watch);

	if (key)
		error_set(&message, "The config file was read again, but %s needs a restart", key);
	screen_tell(watch->screen, key != NULL, message.text);
}

static bool follow_files(struct config_watch *watch)
{
	if (monotonic_ns() < watch->look_ns)
		return false;

	uint64_t stamp = settings_stamp_of_files(watch->options);
	bool is_steady = stamp == watch->seen_stamp;

	watch->look_ns = deadline_after(LOOK_PERIOD_NS);
	watch->seen_stamp = stamp;
	if (!is_steady || stamp == watch->read_stamp)
		return false;
	watch->read_stamp = stamp;
	if (stamp)
		reread(watch);
	return true;
}

static bool has_section(const struct config_watch *watch, const char *game)
{
	return settings_have_game(in_force(watch), game) ||
	       settings_have_game(&watch->options->from_flags, game);
}

static bool follow_game(struct config_watch *watch)
{
	const struct snapshot *shown = watch->screen->snapshot;
	const char *game = shown && shown->headline ? shown->headline->label.name : "";
	struct error error;

	if (strcmp(game, watch->game) == 0)
		return false;

	bool matters = has_section(watch, watch->game) || has_section(watch, game);

	snprintf(watch->game, sizeof(watch->game), "%s", game);
	if (matters && !apply(watch, in_force(watch), &error))
		tell_refusal(watch, &error);
	return matters;
}

bool config_watch_update(struct config_watch *watch)
{
	/* Without a panel, the few keys that count are those of the start. */
	if (!command_has_panel(watch->options->command))
		return false;
	if (watch->options->config_mistake.text[0]) {
		screen_tell(watch->screen, true, watch->options->config_mistake.text);
		watch->options->config_mistake.text[0] = '\0';
	}

	bool has_game_changed = follow_game(watch);

	return follow_files(watch) || has_game_changed;
}

int64_t config_watch_wake_ns(const struct config_watch *watch)
{
	return watch->seen_stamp == watch->read_stamp ? NEVER : watch->look_ns;
}
