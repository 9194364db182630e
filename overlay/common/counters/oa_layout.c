/* The meaning of each counter is that of Intel's metric sets, as IGT 1.27 ships them. */
#include "oa_layout.h"

#include <fnmatch.h>
#include <i915_drm.h>
#include <string.h>

/* I915_OA_FORMAT_A24u40_A14u32_B8_C8, which older headers lack. */
enum { FORMAT_A24U40 = 12 };

enum generation { UNKNOWN, HASWELL, GEN8, GEN9, GEN11, GEN12, DG2, METEOR_LAKE };

/* Later GPUs have the xe driver, so this list does not grow. */
static enum generation generation_of(uint32_t pci_id)
{
	enum { BROXTON_AMONG_HASWELLS = 0x0a84, FAMILY_LIMIT = 8 };
	static const uint8_t families[][FAMILY_LIMIT] = {
		[HASWELL] = { 0x04, 0x0a, 0x0c, 0x0d },
		[GEN8] = { 0x16, 0x22 },
		[GEN9] = { 0x19, 0x1a, 0x31, 0x3e, 0x59, 0x5a, 0x87, 0x9b },
		[GEN11] = { 0x45, 0x4e, 0x8a },
		[GEN12] = { 0x46, 0x49, 0x4c, 0x9a, 0xa7 },
		[DG2] = { 0x56 },
		[METEOR_LAKE] = { 0x7d, 0xb6 },
	};

	if (pci_id == BROXTON_AMONG_HASWELLS)
		return GEN9;
	for (size_t i = 0; pci_id > UINT8_MAX && pci_id <= UINT16_MAX && i < ARRAY_LENGTH(families);
	     i++) {
		if (memchr(families[i], (int)(pci_id >> 8), FAMILY_LIMIT))
			return (enum generation)i;
	}
	return UNKNOWN;
}

uint32_t oa_format_of(uint32_t pci_id)
{
	enum generation generation = generation_of(pci_id);

	if (generation == UNKNOWN)
		return 0;
	if (generation == HASWELL)
		return I915_OA_FORMAT_A45_B8_C8;
	return generation < DG2 ? I915_OA_FORMAT_A32u40_A4u32_B8_C8 : FORMAT_A24U40;
}

bool oa_halves_eus(uint32_t pci_id)
{
	return generation_of(pci_id) == GEN11;
}

bool oa_is_basic_set(const char *uuid)
{
	static const char *const uuids[] = {
		"a490e9d2-55b3-4db0-8dab-53011032c5f3", /* Haswell */
		"b541bd57-0e0f-4154-b4c0-5858010a2bf7", /* Broadwell */
		"9d8a3af5-c02c-4a4a-b947-f1672469e0fb", /* Cherryview */
		"07b25942-d9fd-4fce-bd58-e29abd66b7de", /* Skylake GT2 */
		"21fef15a-83f4-4ffa-bb81-7da6e38b8e4b", /* Skylake GT3 */
		"95322a71-bb05-4437-bc27-f7dd7b27d136", /* Skylake GT4 */
		"22b9519a-e9ba-4c41-8b54-f4f8ca14fa0a", /* Broxton */
		"99c1a40e-a090-4354-86e3-4d068bb1917e", /* Kaby Lake GT2 */
		"17b4f3e0-d578-4ae3-b7a8-98d756d1e0df", /* Kaby Lake GT3 */
		"d72df5c7-5b4a-4274-a43f-00b0fd51fc68", /* Gemini Lake */
		"7fa796a4-0c7a-4201-afc6-cff0b2f528a2", /* Coffee Lake GT2 */
		"b316bcab-212f-4228-97de-af6b5a1a2ea1", /* Coffee Lake GT3 */
		"e3cd52cf-c6b0-4019-b369-3bc9c75a0cbc", /* Ice Lake */
		"c693e665-867f-4362-91b6-85337f932010", /* Elkhart Lake */
		"c17af13d-3953-432b-9bd1-81346b4c2092", /* Tiger Lake GT1 */
		"0fc397c0-4833-492c-9ccd-4929d574d5b8", /* Tiger Lake GT2 */
		"5b492c36-73f7-4827-83b3-c6863697ec51", /* Rocket Lake */
		"1caf6b6d-a1ef-40d3-9033-311e482b826e", /* DG1 */
		"4b886bf3-61ff-4381-9994-ac9b91202fc7", /* Alder Lake, Raptor Lake */
		"f5b8f05e-c84c-4f1c-bb05-68fbea73879b", /* DG2 G11 */
		"0692a728-614d-4d12-8c03-7b3ffe961ef8", /* DG2 G12 */
		"47b237c5-ed48-465b-b869-0d7ef59a6982", /* DG2 G10 */
	};

	for (size_t i = 0; i < ARRAY_LENGTH(uuids); i++) {
		if (strcmp(uuid, uuids[i]) == 0)
			return true;
	}
	return false;
}

static bool set_is(const struct oa_device *device, const char *names)
{
	return fnmatch(names, device->set_name, FNM_EXTMATCH) == 0;
}

static struct oa_counter word_at(int offset, int index)
{
	return (struct oa_counter){ 1, (uint8_t)(offset + 4 * index), 0 };
}

/* Haswell's reports have no clock of their own: most sets give one of their counters to it. */
static struct oa_layout haswell_layout(const struct oa_device *device)
{
	enum { A = 12, B = 192, C = 224 };
	struct oa_layout layout = { .ticks_per_engine_tick = 1 };

	if (set_is(device, "@(Render|Compute)Basic"))
		layout.clocks = word_at(C, 2);
	else if (set_is(device, "Memory@(Reads|Writes)"))
		layout.clocks = word_at(C, 7);
	else if (set_is(device, "SamplerBalance"))
		layout.clocks = word_at(B, 7);
	else
		return layout;
	layout.busy = word_at(A, 41);
	layout.eu_active = word_at(A, 0);
	layout.eu_stalled = word_at(A, 1);
	return layout;
}

enum { CLOCK_OFFSET = 12, A_LOW_OFFSET = 16, A_HIGH_OFFSET = 160 };

static struct oa_counter wide_a(int index, uint8_t count)
{
	return (struct oa_counter){ count, (uint8_t)(A_LOW_OFFSET + 4 * index),
				    (uint8_t)(A_HIGH_OFFSET + index) };
}

/* The sets in which the counters from A7 on are programmed for this. */
static bool counts_eus(const struct oa_device *device, enum generation generation)
{
	if (oa_format_of(device->pci_id) != device->format || generation == METEOR_LAKE)
		return false;
	if (set_is(device, "@(Render|Compute)Basic"))
		return true;
	return generation < DG2 &&
	       set_is(device, "@(ComputeL3Cache|DataPort*Coalescing|HDCAndSF|L3_?|MemoryReads|"
			      "MemoryWrites|RasterizerAndPixelBackend|RenderPipeProfile|Sampler|"
			      "Sampler_?|TDL_?|VMEPipe)");
}

static struct oa_layout later_layout(const struct oa_device *device)
{
	enum generation generation = generation_of(device->pci_id);
	bool is_a24 = device->format == FORMAT_A24U40;
	struct oa_layout layout = {
		.clocks = word_at(CLOCK_OFFSET, 0),
		.busy = is_a24 ? word_at(A_LOW_OFFSET, 0) : wide_a(0, 1),
		.has_contexts = true,
		.ticks_per_engine_tick = is_a24 ? 2 : 1,
	};

	/* From Gen12 on the bit cannot be trusted, but the kernel blanks the ids that it disowns.
	 */
	if (generation == GEN8)
		layout.context_valid_mask = 1U << 25;
	else if (generation == GEN9 || generation == GEN11)
		layout.context_valid_mask = 1U << 16;
	if (counts_eus(device, generation)) {
		uint8_t parts = generation == GEN12 ? 4 : 1;

		layout.eu_active = wide_a(7, parts);
		layout.eu_stalled = wide_a(7 + parts, parts);
	}
	return layout;
}

bool oa_layout_of(const struct oa_device *device, struct oa_layout *layout)
{
	if (device->format == I915_OA_FORMAT_A45_B8_C8)
		*layout = haswell_layout(device);
	else if (device->format == I915_OA_FORMAT_A32u40_A4u32_B8_C8 ||
		 device->format == FORMAT_A24U40)
		*layout = later_layout(device);
	else
		return false;
	if (!device->eu_count)
		layout->eu_active.count = layout->eu_stalled.count = 0;
	return true;
}
