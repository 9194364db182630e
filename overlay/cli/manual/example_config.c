#include "manual.h"

#include "common/wrap.h"

void write_example_config(FILE *out)
{
	enum option_group group = GROUP_COUNT;

	fputs("# Copy this file to ~/.config/gpu-overlay/config, and remove the # before each key\n"
	      "# that you change. Flags win over it. See also: man 5 gpu-overlay\n",
	      out);
	for (size_t i = 0; i < option_spec_count; i++) {
		const struct option_spec *spec = &option_specs[i];

		if (!is_documented_key(spec))
			continue;
		if (spec->group != group)
			fprintf(out, "\n[%s]", group_specs[spec->group].section);
		group = spec->group;
		fputs("\n# ", out);
		write_wrapped(out, option_description(spec).text, 2, "# ", HELP_WIDTH);
		fprintf(out, "#%s = %s\n", spec->key, spec->initial ? spec->initial : spec->sample);
	}
	fputs("\n# Keys for one game, by the name that the panel shows:\n"
	      "# [game Racer.exe]\n"
	      "# position = bottom-left\n",
	      out);
}
