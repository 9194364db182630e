#include "overlay/input/sensors/kept_file.h"
#include "common/attribute.h"
#include "tests/support/sensor_rig.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static struct kept_file file;
static char text[256];

static bool read_kept(const char *path)
{
	return kept_file_text(&file, AT_FDCWD, path, text, sizeof(text));
}

TEST(the_kernels_fdinfo_is_fresh_at_every_read)
{
	enum { WATCHED = 200 };
	static const char path[] = "/proc/self/fdinfo/200";

	tree_write("0123456789", "sys/digits");

	int digits = open("sys/digits", O_RDONLY | O_CLOEXEC);

	assert_int_equal(dup2(digits, WATCHED), WATCHED);
	for (int position = 0; position < 3; position++) {
		lseek(WATCHED, position, SEEK_SET);
		assert_true(read_kept(path));
		assert_true(has_prefix(text, path_of("pos:\t%d\n", position).text));
	}

	close(WATCHED);
	assert_false(read_kept(path));
	assert_int_equal(errno, ENOENT);
	assert_string_equal(text, "");

	assert_int_equal(dup2(digits, WATCHED), WATCHED);
	assert_true(read_kept(path));
	assert_true(has_prefix(text, "pos:\t2\n"));
	kept_file_close(&file);
	close(WATCHED);
	close(digits);
}

TEST(a_file_that_is_replaced_or_removed_never_gives_its_old_text)
{
	tree_write("old", "sys/value");
	assert_true(read_kept("sys/value"));
	assert_string_equal(text, "old");

	tree_remove("sys/value");
	tree_write("new", "sys/value");
	assert_true(read_kept("sys/value"));
	assert_string_equal(text, "new");

	tree_remove("sys/value");
	assert_false(read_kept("sys/value"));
	assert_false(file.is_open);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SENSOR_TEST(the_kernels_fdinfo_is_fresh_at_every_read),
		SENSOR_TEST(a_file_that_is_replaced_or_removed_never_gives_its_old_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
