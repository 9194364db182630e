/* Writes the man pages, the completions and the example config into the current folder. */
#include "manual.h"

#include "common/whole_file.h"

#include <stdlib.h>

static FILE *open_or_exit(struct whole_file *file, const char *name)
{
	struct error error;

	if (!whole_file_open(file, name, true, &error)) {
		complain("%s", error.text);
		exit(EXIT_FAILURE);
	}
	return file->stream;
}

static void commit_or_exit(struct whole_file *file)
{
	struct error error;

	if (!whole_file_commit(file, &error)) {
		complain("%s", error.text);
		exit(EXIT_FAILURE);
	}
}

int main(void)
{
	static const struct {
		const char *name;
		void (*write)(FILE *out);
	} files[] = {
		{ "gpu-overlay.5", write_config_page },
		{ "config.example", write_example_config },
		{ "completion.bash", write_bash_completion },
		{ "completion.zsh", write_zsh_completion },
		{ "completion.fish", write_fish_completion },
	};
	struct whole_file file;

	for (size_t i = 0; i < ARRAY_LENGTH(files); i++) {
		files[i].write(open_or_exit(&file, files[i].name));
		commit_or_exit(&file);
	}
	for (enum command command = 0; command < COMMAND_COUNT; command++) {
		char name[64];

		snprintf(name, sizeof(name), "%.60s.1", command_title(command, "-").text);
		write_command_page(open_or_exit(&file, name), command);
		commit_or_exit(&file);
	}
	return EXIT_SUCCESS;
}
