/*
 * The commands, each called with privilege dropped and the config read. They print their own
 * errors and return the exit status. `capture` has been spawned but not started.
 */
#ifndef COMMANDS_H
#define COMMANDS_H

#include "options/options.h"

int command_live(struct options *options, struct capture *capture); /* NULL for --demo */
int command_record(const struct options *options, struct capture *capture);
int command_doctor(const struct options *options, struct capture *capture);
int command_replay(struct options *options);
int command_report(const struct options *options);
int command_export(const struct options *options);
int command_compare(const struct options *options);
int command_ctl(const struct options *options);

/* Called straight after options_parse(), since the game must start even if all the rest fails. */
int command_run(struct options *options);

#endif
