/* Which file an address of a game belongs to. */
#include "tests/support/unit.h"

#include "overlay/input/paths/libraries.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char map[] =
	"140000000-140001000 r--p 00000000 fe:00 11   /home/a/My Games/Racer.exe\n"
	"140001000-140009000 r-xp 00000000 00:00 0 \n"
	"150000000-150001000 r-xp 00000000 00:00 0 \n"
	"170000000-170001000 r--p 00000000 fe:00 12   /wine/ntdll.dll\n"
	"170001000-170009000 r-xp 00001000 fe:00 12   /wine/ntdll.dll\n"
	"7f0000000000-7f0000001000 r-xp 00000000 fe:00 13   /usr/lib/libLLVM.so (deleted)\n"
	"7f0000002000-7f0000003000 r-xs 00000000 00:01 14   /memfd:jit (deleted)\n";

TEST(code_is_named_by_its_file_also_where_wine_has_copied_it)
{
	static struct path_reply reply = { .sample_count = 1,
					   .samples = { { .page = 0x140002000 } } };
	struct libraries libraries = { 0 };
	char procfs[] = "/tmp/libraries-XXXXXX", folder[64], path[80];

	snprintf(folder, sizeof(folder), "%s/7", mkdtemp(procfs));
	snprintf(path, sizeof(path), "%s/maps", folder);
	mkdir(folder, 0700);

	FILE *file = fopen(path, "w");

	fputs(map, file);
	fclose(file);
	libraries_cover(&libraries, procfs, 7, &reply, NS_PER_S);
	unlink(path);
	rmdir(folder);
	rmdir(procfs);
	assert_string_equal(libraries_name(&libraries, 0x140002000), "Racer.exe");
	assert_string_equal(libraries_name(&libraries, 0x150000000), "");
	assert_string_equal(libraries_name(&libraries, 0x170008000), "ntdll.dll");
	assert_string_equal(libraries_name(&libraries, 0x7f0000000000), "libLLVM.so");
	assert_string_equal(libraries_name(&libraries, 0x7f0000002000), "");
	assert_string_equal(libraries_name(&libraries, 0x1000), "");
	libraries_finish(&libraries);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(code_is_named_by_its_file_also_where_wine_has_copied_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
