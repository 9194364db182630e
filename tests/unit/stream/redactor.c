/* What a file that is going to be posted keeps of the user's and the host's names. */
#include "tests/support/unit.h"

#include "common/own_events.h"
#include "stream/decode.h"
#include "stream/redactor.h"

#include <stdio.h>
#include <string.h>

static const struct private_names alex = { "/var/home/alex/", "alex", "den.example.org" };
static char seen[256], seen_topic[LABEL_SIZE];

static void take_event(void *context, const struct event *event)
{
	(void)context;
	if (event->kind == EVENT_NOTE)
		snprintf(seen, sizeof(seen), "%s", event->note.text);
	if (event->kind == EVENT_THREAD_NAME)
		snprintf(seen, sizeof(seen), "%s", event->thread_name.name);
	if (event->kind == EVENT_SETUP) {
		snprintf(seen, sizeof(seen), "%s", event->setup.text);
		snprintf(seen_topic, sizeof(seen_topic), "%s", event->setup.topic);
	}
}

/* Not only the text: nothing of the old one may stay behind its end either. */
static void take_record(void *decoder, const struct record *record)
{
	assert_null(memmem(record->data, record->size, "example", strlen("example")));
	decoder_put(decoder, record);
}

static const char *redacted(struct private_names names, enum event_kind kind, const char *text)
{
	struct decoder *decoder = decoder_create((struct event_sink){ take_event, NULL });
	struct redactor *redactor =
		redactor_create(names, (struct record_sink){ take_record, decoder });
	struct record_sink sink = redactor_sink(redactor);

	strcpy(seen, "nothing came");
	if (kind == EVENT_NOTE)
		own_note_put(&sink, 1, "topic", NULL, text);
	else if (kind == EVENT_SETUP)
		own_event_put(&sink, &(struct event){ .kind = kind, .setup = { "wine", text } });
	else
		sink.put(sink.context, &(struct record){ .kind = RECORD_COMM,
							 .pid = 1,
							 .tid = 1,
							 .data = text,
							 .size = (uint32_t)strlen(text) });
	redactor_destroy(redactor);
	decoder_destroy(decoder);
	return seen;
}

TEST(the_home_folder_and_both_names_go)
{
	static const char *const cases[][2] = {
		{ "cannot run /var/home/alex/bin/x", "cannot run ~/bin/x" },
		{ "/home/sam/x and /home/kim", "~/x and ~" },
		{ "/run/media/alex/disk", "/run/media/*/disk" },
		{ "6.9.1-den", "6.9.1-*" },
		{ "alex@den.example.org:0", "*@*:0" },
		{ "alex's build", "*'s build" },
		{ "hidden alexander", "hidden alexander" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		assert_string_equal(redacted(alex, EVENT_NOTE, cases[i][0]), cases[i][1]);
		assert_string_equal(redacted(alex, EVENT_SETUP, cases[i][0]), cases[i][1]);
	}
	assert_string_equal(redacted(alex, EVENT_THREAD_NAME, "sshd: alex"), "sshd: *");
}

TEST(a_name_that_is_a_common_word_spoils_no_sentence_and_no_topic)
{
	const struct private_names names = { "/", "game", "wine" };

	assert_string_equal(redacted(names, EVENT_NOTE, "the game left /media/game/x"),
			    "the game left /media/*/x");
	redacted(names, EVENT_SETUP, "8.0");
	assert_string_equal(seen_topic, "wine");
	assert_string_equal(redacted((struct private_names){ NULL, "root", "localhost" },
				     EVENT_SETUP, "root/x"),
			    "root/x");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_home_folder_and_both_names_go),
		cmocka_unit_test(a_name_that_is_a_common_word_spoils_no_sentence_and_no_topic),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
