/* Prints what libsysprof-capture's own reader finds in a capture, as lines of JSON. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <sysprof-capture.h>

static bool print(json_t *object)
{
	bool is_printed = json_dumpf(object, stdout, JSON_COMPACT) == 0 && putchar('\n') != EOF;

	json_decref(object);
	return is_printed;
}

static bool print_frame(SysprofCaptureReader *reader, SysprofCaptureFrameType type)
{
	if (type == SYSPROF_CAPTURE_FRAME_MARK) {
		const SysprofCaptureMark *mark = sysprof_capture_reader_read_mark(reader);

		return mark &&
		       print(json_pack("{ss ss ss si sI sI}", "group", mark->group, "name",
				       mark->name, "message", mark->message, "pid", mark->frame.pid,
				       "time", (json_int_t)mark->frame.time, "duration",
				       (json_int_t)mark->duration));
	}
	if (type == SYSPROF_CAPTURE_FRAME_CTRDEF) {
		const SysprofCaptureCounterDefine *definition =
			sysprof_capture_reader_read_counter_define(reader);

		return definition &&
		       print(json_pack("{ss}", "counter", definition->counters[0].name));
	}
	if (type == SYSPROF_CAPTURE_FRAME_LOG) {
		const SysprofCaptureLog *log = sysprof_capture_reader_read_log(reader);

		return log && print(json_pack("{ss}", "log", log->message));
	}
	return sysprof_capture_reader_skip(reader);
}

int main(int argc, char **argv)
{
	SysprofCaptureReader *reader = argc == 2 ? sysprof_capture_reader_new(argv[1]) : NULL;
	SysprofCaptureFrameType type;

	if (!reader)
		return EXIT_FAILURE;

	bool is_read = print(json_pack(
		"{sI sI}", "start", (json_int_t)sysprof_capture_reader_get_start_time(reader),
		"end", (json_int_t)sysprof_capture_reader_get_end_time(reader)));

	while (is_read && sysprof_capture_reader_peek_type(reader, &type))
		is_read = print_frame(reader, type);
	sysprof_capture_reader_unref(reader);
	return is_read ? EXIT_SUCCESS : EXIT_FAILURE;
}
