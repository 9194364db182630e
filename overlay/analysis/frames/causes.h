/* The words for each cause, and the threads and libraries that compile shaders. */
#ifndef ANALYSIS_CAUSES_H
#define ANALYSIS_CAUSES_H

#include "analysis/hitch.h"
#include "common/path_state.h"

bool is_compiler_thread(const char *name);
bool is_compiler_library(const char *name);

/* Of a state other than PATH_RUNNING, whose cause depends on who ran. */
enum cause cause_of_state(enum path_state state);

/* "" where the cause says it all. */
const char *detail_of_state(enum path_state state);

/* Writes the summary from the first part. */
void hitch_summarise(struct hitch *hitch);

#endif
