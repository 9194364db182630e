#include "hotkey.h"

#include <string.h>
#include <strings.h>
#include <xkbcommon/xkbcommon.h>

/* Keysyms have 29 bits. Each right-hand modifier directly follows its left-hand twin. */
#define EITHER_SIDE (UINT32_C(1) << 31)

enum { KEY_NAME_SIZE = 64 };

static const struct {
	const char *name;
	uint32_t left;
} modifiers[] = {
	{ "Shift", XKB_KEY_Shift_L },     { "Ctrl", XKB_KEY_Control_L }, { "Alt", XKB_KEY_Alt_L },
	{ "Control", XKB_KEY_Control_L }, { "Super", XKB_KEY_Super_L },
};

/* Takes "Shift", "Shift_R" and, as the panel prints it, "Right Shift". */
static uint32_t modifier_from_name(const char *name)
{
	static const struct {
		const char *format;
		uint32_t offset;
	} spellings[] = {
		{ "%s", EITHER_SIDE }, { "%s_L", 0 },     { "Left %s", 0 },
		{ "%s_R", 1 },         { "Right %s", 1 },
	};
	char spelt[KEY_NAME_SIZE];

	for (size_t i = 0; i < ARRAY_LENGTH(modifiers); i++) {
		for (size_t j = 0; j < ARRAY_LENGTH(spellings); j++) {
			snprintf(spelt, sizeof(spelt), spellings[j].format, modifiers[i].name);
			if (strcasecmp(spelt, name) == 0)
				return modifiers[i].left + spellings[j].offset;
		}
	}
	return XKB_KEY_NoSymbol;
}

static void copy_trimmed(char name[KEY_NAME_SIZE], const char *start, size_t length)
{
	for (; length && strchr(" \t", *start); length--)
		start++;
	while (length && strchr(" \t", start[length - 1]))
		length--;
	snprintf(name, KEY_NAME_SIZE, "%.*s", (int)min_i64((int64_t)length, KEY_NAME_SIZE), start);
}

bool hotkey_parse(struct hotkey *hotkey, const char *text, struct error *error)
{
	struct hotkey parsed = { 0 };
	char name[KEY_NAME_SIZE];

	copy_trimmed(name, text, strlen(text));
	for (const char *rest = strcasecmp(name, "none") == 0 ? NULL : text; rest;) {
		const char *end = strchrnul(rest, '+');

		copy_trimmed(name, rest, (size_t)(end - rest));
		rest = *end ? end + 1 : NULL;

		uint32_t keysym = modifier_from_name(name);

		if (!keysym)
			keysym = xkb_keysym_from_name(name, XKB_KEYSYM_CASE_INSENSITIVE);
		if (!name[0])
			return error_set(error, "a key's name is missing: write one like "
						"Shift_R+F6 or Ctrl+plus, or none");
		if (!keysym || keysym == XKB_KEY_VoidSymbol)
			return error_set(error,
					 "no key is called '%s': use the names that xev prints, "
					 "as in Shift_R+F6, or none",
					 name);
		if (parsed.count == HOTKEY_KEY_LIMIT)
			return error_set(error, "a hotkey has at most %d keys", HOTKEY_KEY_LIMIT);
		parsed.keysyms[parsed.count++] = keysym;
	}
	*hotkey = parsed;
	return true;
}

bool hotkey_key_matches(uint32_t wanted, uint32_t keysym)
{
	if (wanted & EITHER_SIDE)
		return keysym - (wanted - EITHER_SIDE) <= 1;
	return keysym == wanted;
}

static bool share_a_key(uint32_t a, uint32_t b)
{
	return a == b || hotkey_key_matches(a, b) || hotkey_key_matches(b, a);
}

/* The order in which keys are held does not matter. */
static bool holds(const struct hotkey *hotkey, uint32_t keysym)
{
	for (size_t i = 0; i + 1 < hotkey->count; i++) {
		if (share_a_key(hotkey->keysyms[i], keysym))
			return true;
	}
	return false;
}

static bool clash(const struct hotkey *a, const struct hotkey *b)
{
	if (!a->count || a->count != b->count)
		return false;
	for (size_t i = 0; i + 1 < a->count; i++) {
		if (!holds(a, b->keysyms[i]) || !holds(b, a->keysyms[i]))
			return false;
	}
	return share_a_key(a->keysyms[a->count - 1], b->keysyms[b->count - 1]);
}

bool hotkey_give_way(struct hotkey *loser, const struct hotkey *winner)
{
	if (!clash(loser, winner))
		return false;
	for (size_t i = 0; i < loser->count; i++) {
		for (uint32_t side = 0; loser->keysyms[i] & EITHER_SIDE && side <= 1; side++) {
			struct hotkey narrowed = *loser;

			narrowed.keysyms[i] += side - EITHER_SIDE;
			if (!clash(&narrowed, winner)) {
				*loser = narrowed;
				return true;
			}
		}
	}
	*loser = (struct hotkey){ 0 };
	return true;
}

static void append(char hints[HINTS_SIZE], const char *text)
{
	size_t length = strlen(hints);

	snprintf(hints + length, HINTS_SIZE - length, "%s", text);
}

static void append_key(char hints[HINTS_SIZE], uint32_t keysym)
{
	char name[KEY_NAME_SIZE];

	for (size_t i = 0; i < ARRAY_LENGTH(modifiers); i++) {
		uint32_t offset = keysym - modifiers[i].left;

		if (offset > 1 && offset != EITHER_SIDE)
			continue;
		if (offset != EITHER_SIDE)
			append(hints, offset ? "Right " : "Left ");
		append(hints, modifiers[i].name);
		return;
	}
	xkb_keysym_get_name(xkb_keysym_to_upper(keysym), name, sizeof(name));
	append(hints, name);
}

static bool share_held_keys(const struct hotkey *a, const struct hotkey *b)
{
	return a->count == b->count &&
	       memcmp(a->keysyms, b->keysyms, (a->count - 1) * sizeof(a->keysyms[0])) == 0;
}

void hotkey_write_hints(char hints[HINTS_SIZE], const struct hotkey hotkeys[HOTKEY_COUNT])
{
	static const char *const verbs[HOTKEY_COUNT] = {
		[ACTION_LAYOUT] = " layout",     [ACTION_TOGGLE] = " hide",
		[ACTION_BREAKDOWN] = " clients", [ACTION_SCREENSHOT] = " save",
		[ACTION_RECORD] = " record",
	};
	const struct hotkey *first = NULL;
	bool is_held_alike = true;

	for (const struct hotkey *hotkey = hotkeys; hotkey < hotkeys + HOTKEY_COUNT; hotkey++) {
		if (hotkey->count && !first)
			first = hotkey;
		is_held_alike &= !hotkey->count || share_held_keys(first, hotkey);
	}
	hints[0] = '\0';
	for (size_t action = 0; action < HOTKEY_COUNT; action++) {
		const struct hotkey *hotkey = &hotkeys[action];

		if (!hotkey->count)
			continue;
		if (hotkey != first)
			append(hints, " · ");
		for (size_t i = 0; i + 1 < hotkey->count && (hotkey == first || !is_held_alike);
		     i++) {
			append_key(hints, hotkey->keysyms[i]);
			append(hints, is_held_alike ? " + " : "+");
		}
		append_key(hints, hotkey->keysyms[hotkey->count - 1]);
		append(hints, verbs[action]);
	}
}
