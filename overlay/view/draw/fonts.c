#include "fonts.h"

#include "common/map.h"

#include <fcft/fcft.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { CHARACTER_LIMIT = 384, LATIN_1_END = 0x100, COMBINING_START = 0x300, SHAPED_LIMIT = 48 };

static const struct {
	double size;
	const char *weight;
} face_styles[FACE_COUNT] = {
	[FACE_SMALL] = { 10, "regular" },
	[FACE_BODY] = { 12, "regular" },
	[FACE_BOLD] = { 12, "bold" },
	[FACE_FIGURE] = { 26, "bold" },
};

struct typeface {
	struct fcft_font *font;
	int size;
	const struct fcft_glyph *latin[LATIN_1_END]; /* spares fcft's lock and hash */
	struct map shaped;                           /* struct shaped_text, by its characters */
};

struct fonts {
	struct typeface faces[FACE_COUNT];
};

struct characters {
	size_t count;
	uint32_t codes[CHARACTER_LIMIT];
};

struct shaped_text {
	struct fcft_text_run *run;
	size_t count;
	uint32_t codes[];
};

struct glyphs {
	const struct fcft_glyph *const *items;
	size_t count;
	const struct fcft_glyph *storage[CHARACTER_LIMIT];
};

static bool library_is_ready;

static void start_library(void)
{
	library_is_ready = fcft_init(FCFT_LOG_COLORIZE_NEVER, false, FCFT_LOG_CLASS_NONE) &&
			   atexit(fcft_fini) == 0;
}

enum { FAMILIES_SIZE = 256 };

/* In fontconfig's syntax, where a dash or a colon would end the families. */
static void list_families(char list[FAMILIES_SIZE], const char *family)
{
	/* The layout is made for this one, whose digits all have one width. */
	static const char ours[] = "DejaVu Sans,sans-serif";
	size_t used = 0;

	for (; family && *family && used + 3 + sizeof(ours) < FAMILIES_SIZE; family++) {
		if (strchr("-:\\", *family))
			list[used++] = '\\';
		list[used++] = *family;
	}
	if (used > 0)
		list[used++] = ',';
	memcpy(list + used, ours, sizeof(ours));
}

struct fonts *fonts_open_family(const char *family, double scale, struct error *error)
{
	char families[FAMILIES_SIZE];
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct fonts *fonts = allocate(1, sizeof(*fonts));

	pthread_once(&once, start_library);
	list_families(families, family);
	for (size_t i = 0; i < FACE_COUNT; i++) {
		struct typeface *face = &fonts->faces[i];
		char attributes[96];

		face->size = (int)lround(face_styles[i].size * scale);
		snprintf(attributes, sizeof(attributes),
			 "pixelsize=%d:weight=%s:hintstyle=hintslight", face->size,
			 face_styles[i].weight);
		if (library_is_ready)
			face->font = fcft_from_name(1, (const char *[]){ families }, attributes);
		if (!face->font) {
			fonts_close(fonts);
			error_set(error, "cannot draw text, because fontconfig finds no font: "
					 "install one, such as the package fonts-dejavu-core");
			return NULL;
		}
	}
	return fonts;
}

static void free_shaped(struct shaped_text *shaped)
{
	if (shaped)
		fcft_text_run_destroy(shaped->run);
	free(shaped);
}

static void forget_shaped(struct typeface *face)
{
	for (size_t i = 0; i < face->shaped.capacity; i++)
		free_shaped(face->shaped.slots[i].value);
	map_finish(&face->shaped);
	face->shaped = (struct map){ 0 };
}

void fonts_close(struct fonts *fonts)
{
	for (size_t i = 0; fonts && i < FACE_COUNT; i++) {
		forget_shaped(&fonts->faces[i]);
		fcft_destroy(fonts->faces[i].font);
	}
	free(fonts);
}

int fonts_size(const struct fonts *fonts, enum face face)
{
	return fonts->faces[face].size;
}

/* Latin letters and our own punctuation look the same whatever stands beside them. */
static bool stands_alone(uint32_t code)
{
	return code < COMBINING_START || code == U'…' || code == U'–' || code == U'⚠' ||
	       code == U'●';
}

/* Returns whether the text needs shaping. */
static bool decode(struct characters *characters, const char *text)
{
	bool needs_shaping = false;

	for (characters->count = 0; *text && characters->count < CHARACTER_LIMIT;) {
		utf8proc_int32_t code = (unsigned char)*text;
		utf8proc_ssize_t length =
			code < 0x80 ? 1 : utf8proc_iterate((const uint8_t *)text, -1, &code);

		if (length <= 0)
			break;
		text += length;
		characters->codes[characters->count++] = (uint32_t)code;
		needs_shaping |= !stands_alone((uint32_t)code);
	}
	return needs_shaping;
}

/* NULL where fcft was built without shaping. */
static const struct fcft_text_run *shape(struct typeface *face, const struct characters *characters)
{
	size_t size = characters->count * sizeof(characters->codes[0]);
	uint64_t key = map_key_of_bytes(characters->codes, size);
	struct shaped_text *shaped = map_get(&face->shaped, key);

	if (shaped && shaped->count == characters->count &&
	    memcmp(shaped->codes, characters->codes, size) == 0)
		return shaped->run;
	if (shaped || face->shaped.count == SHAPED_LIMIT)
		forget_shaped(face);
	shaped = allocate(1, sizeof(*shaped) + size);
	shaped->count = characters->count;
	memcpy(shaped->codes, characters->codes, size);
	shaped->run = fcft_rasterize_text_run_utf32(face->font, characters->count,
						    characters->codes, FCFT_SUBPIXEL_NONE);
	map_put(&face->shaped, key, shaped);
	return shaped->run;
}

static const struct fcft_glyph *find_glyph(struct typeface *face, uint32_t code)
{
	if (code >= LATIN_1_END)
		return fcft_rasterize_char_utf32(face->font, code, FCFT_SUBPIXEL_NONE);
	if (!face->latin[code])
		face->latin[code] = fcft_rasterize_char_utf32(face->font, code, FCFT_SUBPIXEL_NONE);
	return face->latin[code];
}

/* Valid until the next call. */
static void find_glyphs(struct glyphs *glyphs, struct typeface *face, const char *text)
{
	struct characters characters;
	const struct fcft_text_run *run =
		decode(&characters, text) ? shape(face, &characters) : NULL;

	glyphs->items = run ? run->glyphs : glyphs->storage;
	glyphs->count = run ? run->count : 0;
	for (size_t i = 0; !run && i < characters.count; i++) {
		const struct fcft_glyph *glyph = find_glyph(face, characters.codes[i]);

		if (glyph)
			glyphs->storage[glyphs->count++] = glyph;
	}
}

int fonts_width(struct fonts *fonts, enum face face, const char *text)
{
	struct glyphs glyphs;
	int width = 0;

	find_glyphs(&glyphs, &fonts->faces[face], text);
	for (size_t i = 0; i < glyphs.count; i++)
		width += glyphs.items[i]->advance.x;
	return width;
}

/* A glyph is a mask for the current colour, or a picture, as an emoji is. */
static void paint_glyph(cairo_t *cairo, const struct fcft_glyph *glyph, int left, int top)
{
	int depth = pixman_image_get_depth(glyph->pix);
	cairo_surface_t *image = cairo_image_surface_create_for_data(
		(unsigned char *)pixman_image_get_data(glyph->pix),
		depth == 1   ? CAIRO_FORMAT_A1
		: depth == 8 ? CAIRO_FORMAT_A8
			     : CAIRO_FORMAT_ARGB32,
		pixman_image_get_width(glyph->pix), pixman_image_get_height(glyph->pix),
		pixman_image_get_stride(glyph->pix));

	if (depth <= 8) {
		cairo_mask_surface(cairo, image, left, top);
	} else {
		cairo_save(cairo);
		cairo_set_source_surface(cairo, image, left, top);
		cairo_paint(cairo);
		cairo_restore(cairo);
	}
	cairo_surface_destroy(image);
}

void fonts_paint(struct fonts *fonts, cairo_t *cairo, enum face face, const char *text, int x,
		 int baseline)
{
	struct glyphs glyphs;
	double left, top, right, bottom;

	cairo_clip_extents(cairo, &left, &top, &right, &bottom);
	find_glyphs(&glyphs, &fonts->faces[face], text);
	for (size_t i = 0; i < glyphs.count; i++) {
		const struct fcft_glyph *glyph = glyphs.items[i];
		int start = x + glyph->x;

		if (glyph->width > 0 && start < right && start + glyph->width > left)
			paint_glyph(cairo, glyph, start, baseline - glyph->y);
		x += glyph->advance.x;
	}
}
