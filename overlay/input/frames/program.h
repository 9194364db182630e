/* What can be told of a process that presents, from its name and its ancestors. */
#ifndef FRAMES_PROGRAM_H
#define FRAMES_PROGRAM_H

#include "common/base.h"

enum program_kind {
	PROGRAM_ORDINARY, /* may well be a game */
	PROGRAM_DESKTOP,  /* a browser, player, terminal or shell: it draws only on a change */
	PROGRAM_RELAY,    /* a display server that passes its clients' frames on to another */
};

enum program_kind program_kind_of_name(const char *comm);
enum program_kind program_kind_of(const char *procfs, int32_t pid);

/* Whether it is `chosen_pid` or one of its descendants. Nobody is if that is 0. */
bool program_is_chosen(const char *procfs, int32_t pid, int32_t chosen_pid);

#endif
