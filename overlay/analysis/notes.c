#include "notes.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

enum { NOTE_LIMIT = 64 };

void notes_put(struct notes *notes, const struct event *event)
{
	struct note note = { .is_warning = event->note.is_warning != 0 };
	size_t place = 0;

	text_clean(note.topic, sizeof(note.topic), event->note.topic);
	text_clean(note.text, sizeof(note.text), event->note.text);
	text_clean(note.brief, sizeof(note.brief),
		   event->note.brief[0] ? event->note.brief : event->note.text);
	while (place < notes->count && strcmp(notes->items[place].topic, note.topic) != 0)
		place++;
	if (!note.text[0]) {
		if (place < notes->count)
			memmove(&notes->items[place], &notes->items[place + 1],
				(--notes->count - place) * sizeof(note));
		return;
	}
	if (place == NOTE_LIMIT) {
		place--;
	} else if (place == notes->count) {
		notes->items =
			grow_array(notes->items, &notes->capacity, ++notes->count, sizeof(note));
	}
	notes->items[place] = note;
}

void notes_finish(struct notes *notes)
{
	free(notes->items);
}
