/* A short line of coloured text that can be cut to fit, whether in pixels or in terminal cells. */
#ifndef VIEW_PHRASE_H
#define VIEW_PHRASE_H

#include "palette.h"

enum { PHRASE_SPAN_LIMIT = 12, PHRASE_TEXT_SIZE = 384 };

enum span_flag {
	SPAN_BOLD = 1 << 0,
	SPAN_ELASTIC = 1 << 1, /* a name: it is shortened before anything else is */
};

struct span {
	uint16_t offset;
	uint8_t ink, flags;
};

/* A zeroed phrase is empty. What is added to a full one is left out. */
struct phrase {
	size_t count, used;
	struct span spans[PHRASE_SPAN_LIMIT];
	char text[PHRASE_TEXT_SIZE];
};

struct ruler {
	int (*measure)(const struct ruler *ruler, const char *text, bool is_bold);
};

static inline const char *phrase_text(const struct phrase *phrase, size_t span)
{
	return phrase->text + phrase->spans[span].offset;
}

/* Each takes clean text. */
void phrase_add_styled(struct phrase *phrase, enum ink ink, unsigned flags, const char *text);
void phrase_add(struct phrase *phrase, enum ink ink, const char *format, ...) PRINTF_LIKE(3);
/* The next item of a list: after a dot, unless it is the first. */
void phrase_add_item(struct phrase *phrase, enum ink ink, const char *format, ...) PRINTF_LIKE(3);
void phrase_add_client(struct phrase *phrase, const struct client_label *client, unsigned flags);
void phrase_append(struct phrase *phrase, const struct phrase *more);

int phrase_width(const struct phrase *phrase, const struct ruler *ruler);

/* Shortens it, with an ellipsis, to at most `width`, and returns the width that it then has. */
int phrase_fit(struct phrase *phrase, const struct ruler *ruler, int width);

/* Takes one line from the front of `*text`, broken at a space if there is one, and moves on. */
struct phrase phrase_wrap(const char **text, enum ink ink, const struct ruler *ruler, int width);

/* Its name, or what stands in for a missing one. */
void client_name(char name[NAME_SIZE], const struct client_label *client);

#endif
