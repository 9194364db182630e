/* `doctor`: really starts the capture program, and reports what that showed. */
#include "../commands.h"

#include "common/attribute.h"
#include "common/card.h"
#include "findings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

static void find_gpus(struct findings *findings, const char *sysfs_path)
{
	int sysfs = folder_open(AT_FDCWD, sysfs_path);
	struct cards cards;

	cards_find(&cards, sysfs);
	for (size_t i = 0; i < cards.count && i < ARRAY_LENGTH(findings->gpus); i++) {
		const struct card *card = &cards.items[i];
		struct found_gpu *gpu = &findings->gpus[findings->gpu_count++];

		gpu->can_render = card->render_node[0] != '\0';
		snprintf(gpu->driver, sizeof(gpu->driver), "%s", card->driver);
		snprintf(gpu->place, sizeof(gpu->place), "%s at %s [%04x:%04x]%s", card->node,
			 card->device, card->vendor_id, card->product_id,
			 card_is_asleep(card) ? ", asleep" : "");
	}
	cards_finish(&cards);
	folder_close(sysfs);
}

int command_doctor(const struct options *options, struct capture *capture)
{
	struct capture_options capture_options = options->capture;
	struct capture_obstacle obstacle;
	struct utsname system = { 0 };
	struct findings findings = { .wanted_method = options->capture.wait_method };
	struct frames *frames = frames_open(0, options->procfs);

	capture_options.tick_ns = NS_PER_S;
	capture_options.present_opcode = frames_present_opcode(frames);
	capture_start(capture, &capture_options, &obstacle);
	capture_stop(capture);
	frames_set_call_obstacle(frames, capture_presents_obstacle(capture));
	findings.frames = frames_outlook(frames);
	frames_close(frames);
	uname(&system);
	snprintf(findings.kernel, sizeof(findings.kernel), "%s %s", system.release, system.machine);
	findings.access = *capture_access_of(capture);
	findings.reply = *capture_reply_of(capture);
	findings.grants = capture_grants(capture);
	findings.is_under_sudo = findings.access.is_root && getuid() != 0;
	find_gpus(&findings, options->sysfs);
	display_describe(findings.display, sizeof(findings.display));
	findings_print(stdout, &findings);
	if (fflush(stdout) != 0) {
		complain("cannot write to standard output");
		return EXIT_FAILURE;
	}
	return findings_are_good(&findings) ? EXIT_SUCCESS : EXIT_FAILURE;
}
