/* What doctor says of machines that the tests cannot be run on. */
#include "tests/support/unit.h"

#include "overlay/cli/doctor/findings.h"

#include <errno.h>
#include <string.h>

static struct findings findings;

static int start_with_a_working_machine(void **state)
{
	(void)state;
	findings = (struct findings){
		.gpu_count = 1,
		.gpus = { { "amdgpu", "card0", true } },
		.access = { .program = "/usr/bin/gpu-overlay-capture",
			    .group = "root",
			    .paranoid = 2 },
		.reply = { .wait_method = WAIT_METHOD_FENTRY,
			   .found = UINT64_MAX,
			   .enabled = UINT64_MAX },
	};
	return 0;
}

static void be_stopped_by(enum capture_outcome outcome, int error)
{
	findings.reply = (struct capture_reply){ .outcome = outcome, .error = error };
}

/* With each run of blanks and line breaks made one blank. */
static const char *printed(void)
{
	static char text[16384];
	FILE *out = fmemopen(text, sizeof(text), "w");
	size_t size = 0;

	findings_print(out, &findings);
	fclose(out);
	for (const char *each = text; *each; each++) {
		if (!strchr(" \n", *each))
			text[size++] = *each;
		else if (text[size - 1] != ' ')
			text[size++] = ' ';
	}
	text[size] = '\0';
	return text;
}

static void assert_says(const char *part)
{
	if (!strstr(printed(), part))
		fail_msg("no \"%s\" in: %s", part, printed());
}

TEST(each_driver_gets_what_can_be_seen_on_it)
{
	assert_says("an estimate of who held the engine");
	assert_says("To do Nothing");
	findings.gpus[0] = (struct found_gpu){ "xe", "card0", true };
	assert_says("not who held the engine");
	findings.gpus[0] = (struct found_gpu){ "nvidia", "card0", true };
	assert_says("NVIDIA's own driver has no tracepoints");
}

TEST(games_whose_frames_cannot_be_seen_get_the_reason)
{
	findings.frames = (struct frame_outlook){ .is_available[FRAME_SOURCE_X_DAMAGE] = true,
						  .call_obstacle = { "No BTF." } };
	assert_says("sources X Damage X11 games seen Wayland games not seen");
	assert_says("Xwayland. No BTF.");
	findings.frames = (struct frame_outlook){ .is_available[FRAME_SOURCE_WAYLAND_CALL] = true,
						  .x_obstacle = { "DISPLAY is not set" } };
	assert_says("X11 games not seen: DISPLAY is not set Wayland games seen");
}

TEST(an_event_that_was_refused_is_marked)
{
	findings.reply.enabled &= ~UINT64_C(1);
	assert_says("dma_fence_signaled (refused), dma_fence_wait_end,");
	assert_says("To do - The events marked");
}

TEST(each_reason_for_doing_without_fentry_is_explained)
{
	findings.reply.wait_method = WAIT_METHOD_SYSCALLS;
	findings.reply.fentry_error = ENOSYS;
	assert_says("method syscalls fentry unavailable");
	assert_says("slows every system call a little");
	assert_says("has no BTF: use one built with CONFIG_DEBUG_INFO_BTF.");
	findings.reply.fentry_error = ESRCH;
	assert_says("CONFIG_DEBUG_INFO_BTF_MODULES");
	findings.reply.fentry_error = EMFILE;
	assert_says("sudo prlimit --pid $$ --nofile=65536");
	findings.reply.fentry_error = EPERM;
	assert_says("the whole grant: cap_bpf,");
	findings.reply.rights = RIGHT_SYS_ADMIN;
	assert_says("refuses the BPF program even to root");
	stpcpy(findings.access.lockdown, "confidentiality");
	assert_says("lockdown forbids BPF");
}

TEST(the_drm_core_alone_is_no_gpu)
{
	findings.gpus[0] = (struct found_gpu){ "hyperv_drm", "card0", false };
	findings.reply.found = 0;
	for (size_t i = 0; i < catalog_count(); i++) {
		if (catalog_at(i)->role != ROLE_GPU || strcmp(catalog_at(i)->system, "drm") == 0)
			findings.reply.found |= UINT64_C(1) << i;
	}
	findings.reply.enabled = findings.reply.found;
	assert_true(findings_are_good(&findings));
	assert_says("causes of hitches seen");
	findings.reply.scheduler_error = EOPNOTSUPP;
	assert_false(findings_are_good(&findings));
	assert_says("causes of hitches not seen. This kernel's scheduler cannot be read");
	assert_says("no GPU has a driver that shows its work");
	findings.gpus[0] = (struct found_gpu){ "virtio_gpu", "card0", true };
	assert_true(findings_are_good(&findings));
}

TEST(counters_are_summed_up_by_their_source)
{
	static const struct sensor_grants grants = {
		3,
		{ { .source = "power", .fd = -EACCES }, { .source = "i915" }, { .source = "i915" } }
	};

	findings.grants = &grants;
	assert_says("power 0 opened; others failed: Permission denied i915 2 opened To do");
}

TEST(each_obstacle_has_its_command)
{
	be_stopped_by(CAPTURE_RING_FAILED, EPERM);
	assert_says("sudo sysctl kernel.perf_event_mlock_kb=");
	be_stopped_by(CAPTURE_TRACEFS_FAILED, ENOENT);
	assert_says("sudo mount -t tracefs tracefs /sys/kernel/tracing");
	be_stopped_by(CAPTURE_TRACEFS_FAILED, ENOMEM);
	findings.reply.tracefs_place = TRACEFS_USUAL;
	assert_says("tracefs cannot be read (Cannot allocate memory)");
	be_stopped_by(CAPTURE_TRACEFS_FAILED, EMFILE);
	assert_says("sudo prlimit");
	be_stopped_by(CAPTURE_PERF_FAILED, EMFILE);
	assert_says("sudo prlimit");
	be_stopped_by(CAPTURE_PERF_FAILED, ENOSYS);
	assert_says("CONFIG_PERF_EVENTS");
	be_stopped_by(CAPTURE_PERF_FAILED, EACCES);
	assert_says("perf_event_paranoid is 2, where tracing takes root or CAP_PERFMON");
}

TEST(no_grant_is_offered_where_it_cannot_work)
{
	be_stopped_by(CAPTURE_PERF_FAILED, EPERM);
	findings.access.sandbox = SANDBOX_SNAP;
	assert_says("from inside Snap");
	assert_null(strstr(printed(), "setcap"));
	findings.access.sandbox = SANDBOX_CONTAINER;
	findings.access.is_root = true;
	assert_says("--privileged");
	assert_null(strstr(printed(), "setcap"));
}

TEST(a_strange_path_stays_one_harmless_word)
{
	be_stopped_by(CAPTURE_PERF_FAILED, EACCES);
	stpcpy(findings.access.program, "/a b/it's $(x)\033[2J\n/capture");
	assert_says("sudo chmod 750 '/a b/it'\\''s $(x)");
	assert_null(strchr(printed(), '\033'));
}

#define ON_A_WORKING_MACHINE(test) cmocka_unit_test_setup(test, start_with_a_working_machine)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_A_WORKING_MACHINE(each_driver_gets_what_can_be_seen_on_it),
		ON_A_WORKING_MACHINE(an_event_that_was_refused_is_marked),
		ON_A_WORKING_MACHINE(each_reason_for_doing_without_fentry_is_explained),
		ON_A_WORKING_MACHINE(games_whose_frames_cannot_be_seen_get_the_reason),
		ON_A_WORKING_MACHINE(the_drm_core_alone_is_no_gpu),
		ON_A_WORKING_MACHINE(counters_are_summed_up_by_their_source),
		ON_A_WORKING_MACHINE(each_obstacle_has_its_command),
		ON_A_WORKING_MACHINE(no_grant_is_offered_where_it_cannot_work),
		ON_A_WORKING_MACHINE(a_strange_path_stays_one_harmless_word),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
