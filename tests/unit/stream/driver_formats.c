/* Every format of real kernels is read or knowingly ignored, and damage never passes silently. */
#include "tests/support/rig.h"
#include "tests/support/unit.h"

#include "common/own_events.h"
#include "stream/decode.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
static const char *const ignored[] = {
	/* Memory management. */
	"amdgpu_bo_move", "amdgpu_cs_bo_status", "amdgpu_pasid_*", "amdgpu_vm_grab_id",
	"i915_gem_evict*", "i915_gem_shrink", "xe_bo_move", "xe_vma_evict",
	/* Parts of a job that another event counts whole. */
	"amdgpu_cs", "amdgpu_ib_pipe_sync", "radeon_cs", "xe_sched_job_create",
	"xe_hw_fence_create", "xe_hw_fence_try_signal", "*fence_init", "dma_fence_emit",
	"fence_emit", "*fence_enable_signal", "*fence_destroy",
	/* Every dependency, where another event gives those that hold a job back. */
	"drm_sched_job_add_dep", "fence_annotate_wait_on",
	/* A failed job still signals its fence. */
	"xe_sched_job_ban", "xe_sched_job_set_error", "xe_sched_job_timedout",
	/* Contexts and queues: a request's owner comes from its submission. */
	"i915_context_*", "xe_exec_queue_*",
	/* Display updates. Refresh comes from drm_vblank_event, and frames from the X server. */
	"drm_vblank_event_*", "intel_*_underrun", "intel_crtc_*", "intel_pipe_*", "intel_plane_*",
	/* Commands to the host, most of which are no jobs. */
	"virtio_gpu_cmd_*",
	/* An exec also fires task_rename. */
	"sched_process_exec",
};
/* clang-format on */

struct heard {
	int warnings, others;
	uint32_t enabled;
	char note[512];
};

static void hear(void *context, const struct event *event)
{
	struct heard *heard = context;

	if (event->kind == EVENT_NOTE) {
		heard->warnings++;
		snprintf(heard->note, sizeof(heard->note), "%s", event->note.text);
	} else if (event->kind == EVENT_ENABLED) {
		heard->enabled = event->enabled;
	} else {
		heard->others++;
	}
}

/* Hands a new decoder the record twice, with a payload of exactly that size for the sanitizers. */
static struct heard decode(enum record_kind kind, const struct record_format *format,
			   const void *payload, uint32_t size)
{
	struct heard heard = { 0 };
	struct decoder *decoder = decoder_create((struct event_sink){ hear, &heard });
	void *copy = memcpy(allocate(size, 1), payload, size);

	for (int i = 0; i < 2; i++)
		decoder_put(decoder, &(struct record){ 1, format, copy, size, kind, .pid = 9, 9 });
	free(copy);
	decoder_destroy(decoder);
	return heard;
}

static void check_format(void *count, struct record_format *format)
{
	bool is_ignored = false;

	for (size_t i = 0; i < ARRAY_LENGTH(ignored); i++)
		is_ignored |= fnmatch(ignored[i], format->name, 0) == 0;
	if (decoder_knows(format) == is_ignored)
		fail_msg("%s must be either decoded or listed as ignored", format->name);
	assert_string_equal(decode(RECORD_ENABLED, format, "", 0).note, "");
	++*(int *)count;
	record_format_destroy(format);
}

TEST(the_stock_kernels_formats_are_decoded_or_ignored)
{
	int count = 0;

	rig_visit_formats("6.1", check_format, &count);
	rig_visit_formats("6.12", check_format, &count);
	assert_int_equal(count, 132);
}

/* Each is called SYSTEM.EVENT.format. */
static void named_formats_are_decoded_or_ignored(void **state)
{
	int count = 0;

	for (char **path = *state; *path; path++) {
		char text[8192], system[64];
		FILE *file = fopen(*path, "r");
		struct error error;

		assert_non_null(file);
		assert_int_equal(sscanf(basename(*path), "%63[^.]", system), 1);

		struct record_format *format = record_format_parse(
			system, text, fread(text, 1, sizeof(text), file), &error);

		fclose(file);
		assert_non_null(format);
		check_format(&count, format);
	}
}

static void check_short_payloads(void *seed, struct record_format *format)
{
	uint8_t payload[96];

	if (decoder_knows(format)) {
		for (uint32_t size = 0; size <= sizeof(payload); size += 3) {
			for (uint32_t i = 0; i < size; i++)
				payload[i] =
					(uint8_t)(random_next(seed) % 3 ? 0 : random_next(seed));

			struct heard heard = decode(RECORD_SAMPLE, format, payload, size);

			assert_in_range(heard.warnings, size < 9, 1);
			assert_true(!heard.warnings || !heard.others);
		}
	}
	record_format_destroy(format);
}

TEST(a_short_payload_gives_one_warning_and_no_event)
{
	uint64_t seed = 1;

	rig_visit_formats("6.12", check_short_payloads, &seed);
	rig_visit_formats("6.17", check_short_payloads, &seed);
}

TEST(a_missing_field_is_named_and_never_read_as_zero)
{
	struct record_format *printed = record_format_for_text("", "i915_request_add");
	struct record_format *binary = record_format_for_text("i915", "i915_request_add");
	static const char text[] = "dev=0, engine=0:0, ctx=5, seqno=seven";

	binary->is_text = false;

	struct heard enabled = decode(RECORD_ENABLED, binary, "", 0);
	struct heard sample = decode(RECORD_SAMPLE, printed, text, sizeof(text) - 1);

	assert_non_null(strstr(enabled.note, "\"seqno\""));
	assert_int_equal(enabled.enabled, 0);
	assert_non_null(strstr(sample.note, "\"seqno\""));
	assert_int_equal(sample.others, 0);
	record_format_destroy(printed);
	record_format_destroy(binary);
}

static void keep_key(void *key, const struct event *event)
{
	if (event->kind == EVENT_FINISH)
		*(uint64_t *)key = event->request.key;
}

static void check_byte_order(void *count, struct record_format *format)
{
	static const uint8_t payload[24] = { [16] = 0, 0, 1, 2, 0, 0, 3, 4 };
	uint64_t key = 0;

	if (strcmp(format->name, "dma_fence_signaled") == 0) {
		struct decoder *decoder = decoder_create((struct event_sink){ keep_key, &key });

		format->is_byte_swapped = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
		decoder_put(decoder,
			    &(struct record){ .format = format, .data = payload, sizeof(payload) });
		decoder_destroy(decoder);
		assert_int_equal(key, request_key(0x102, 0x304));
		++*(int *)count;
	}
	record_format_destroy(format);
}

TEST(a_big_endian_machines_payload_is_read)
{
	int count = 0;

	rig_visit_formats("6.12", check_byte_order, &count);
	assert_int_equal(count, 1);
}

TEST(another_groups_event_of_the_same_name_is_skipped)
{
	struct record_format *format = record_format_for_text("probe", "i915_request_add");

	assert_false(decoder_knows(format));
	record_format_destroy(format);
}

/* Every stream's header lists them, whether or not the kernel let us catch such waits. */
TEST(our_own_wait_formats_do_not_make_waits_measured)
{
	for (size_t i = 0; i < own_event_count(); i++)
		assert_int_equal(decode(RECORD_ENABLED, own_event_format(i), "", 0).enabled, 0);
}

/* With arguments, it checks those format files instead. */
int main(int argc, char **argv)
{
	const struct CMUnitTest named[] = {
		cmocka_unit_test_prestate(named_formats_are_decoded_or_ignored, argv + 1),
	};
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_stock_kernels_formats_are_decoded_or_ignored),
		cmocka_unit_test(a_short_payload_gives_one_warning_and_no_event),
		cmocka_unit_test(a_missing_field_is_named_and_never_read_as_zero),
		cmocka_unit_test(a_big_endian_machines_payload_is_read),
		cmocka_unit_test(another_groups_event_of_the_same_name_is_skipped),
		cmocka_unit_test(our_own_wait_formats_do_not_make_waits_measured),
	};

	if (argc > 1)
		return cmocka_run_group_tests(named, NULL, NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
