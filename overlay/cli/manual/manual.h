/* The files that are made from the table of options when the programs are built. */
#ifndef MANUAL_H
#define MANUAL_H

#include "../options/option_table.h"

void write_command_page(FILE *out, enum command command);
void write_config_page(FILE *out);
void write_example_config(FILE *out);
void write_bash_completion(FILE *out);
void write_zsh_completion(FILE *out);
void write_fish_completion(FILE *out);

static inline bool is_documented_key(const struct option_spec *spec)
{
	return spec->key && spec->help;
}

#endif
