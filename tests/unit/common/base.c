#include "tests/support/unit.h"

#include "common/map.h"
#include "common/text.h"

#include <stdbool.h>

TEST(map_agrees_with_an_array)
{
	enum { KEYS = 500 };
	static char values[KEYS];
	bool present[KEYS] = { false };
	struct map map = { 0 };
	uint64_t seed = 1;

	for (int step = 0; step < 100000; step++) {
		int64_t i = random_between(&seed, 0, KEYS - 1);
		uint64_t key = (uint64_t)(i % 20) << 32 | (uint64_t)(i / 20);

		assert_ptr_equal(map_get(&map, key), present[i] ? &values[i] : NULL);
		if (random_next(&seed) % 2) {
			map_put(&map, key, &values[i]);
			present[i] = true;
		} else {
			assert_ptr_equal(map_remove(&map, key), present[i] ? &values[i] : NULL);
			present[i] = false;
		}
	}
	map_finish(&map);
}

TEST(hostile_names_become_text)
{
	char clean[32];

	text_clean(clean, sizeof(clean), "a\033[2J\nb\xc2\x9b");
	assert_string_equal(clean, "a\uFFFD[2J\uFFFDb\uFFFD");
	text_clean(clean, sizeof(clean), "a\u061Cb\u200Ec\u200Fd");
	assert_string_equal(clean, "a\uFFFDb\uFFFDc\uFFFDd");
	text_clean(clean, sizeof(clean), "ゲー\xe3\x83");
	assert_string_equal(clean, "ゲー\uFFFD\uFFFD");
	text_clean(clean, 6, "ゲーム");
	assert_string_equal(clean, "ゲ");
	assert_int_equal(text_width("ゲームa"), 7);
	assert_int_equal(text_bytes_within("ゲームa", 5), 6);
}

TEST(figures_have_three_digits_and_a_unit)
{
	assert_string_equal(format_duration(999).text, "999 ns");
	assert_string_equal(format_duration(940200).text, "940 µs");
	assert_string_equal(format_duration(999700).text, "1.00 ms");
	assert_string_equal(format_duration(18249000).text, "18.2 ms");
	assert_string_equal(format_duration(9996000).text, "10.0 ms");
	assert_string_equal(format_duration(-1).text, "n/a");
	assert_string_equal(format_bytes(INT64_C(44564) * 1024).text, "43.5 MiB");
	assert_string_equal(format_count(1234567).text, "1,234,567");
	assert_string_equal(format_share(1, 1000).text, "<1%");
	assert_string_equal(format_share(0, 1000).text, "0%");
	assert_string_equal(format_rate(206, 500000000).text, "412");
	assert_string_equal(format_rate(2, 5000000000).text, "0.4");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(map_agrees_with_an_array),
		cmocka_unit_test(hostile_names_become_text),
		cmocka_unit_test(figures_have_three_digits_and_a_unit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
