#include "hotkeys.h"

#include "display/display.h"
#include "settings.h"

/* Hotkey settings, the one that was applied last first. */
struct ranking {
	struct setting items[HOTKEY_COUNT];
	size_t count;
};

static void rank(struct ranking *ranking, struct setting setting, enum command command)
{
	if (setting.spec->kind != VALUE_HOTKEY || !option_applies(setting.spec, command))
		return;
	for (size_t i = 0; i < ranking->count; i++) {
		if (ranking->items[i].spec == setting.spec)
			return;
	}
	ranking->items[ranking->count++] = setting;
}

static struct hotkey *hotkey_of(struct options *options, const struct option_spec *spec)
{
	return (void *)((char *)options + spec->offset);
}

static void settle(struct options *options, const struct setting *winner,
		   const struct option_spec *loser)
{
	const struct option_spec *won = winner->spec;

	if (!hotkey_give_way(hotkey_of(options, loser), hotkey_of(options, won)))
		return;
	complain("--%s (keys.%s) and --%s (keys.%s) share the hotkey %s, and %s wins: "
		 "give %s another key, or none",
		 won->flag, won->key, loser->flag, loser->key,
		 winner->text ? winner->text : won->initial, won->key, loser->key);
}

void hotkeys_settle(struct options *options, const struct settings *applied)
{
	struct ranking ranking = { 0 };

	for (size_t i = applied->count; i-- > 0;)
		rank(&ranking, applied->items[i], options->command);
	for (size_t i = 0; i < option_spec_count; i++)
		rank(&ranking, (struct setting){ .spec = &option_specs[i] }, options->command);
	for (size_t loser = 1; loser < ranking.count; loser++) {
		for (size_t winner = 0; winner < loser; winner++)
			settle(options, &ranking.items[winner], ranking.items[loser].spec);
	}
}
