/* Where screenshots go. */
#ifndef SAVE_FOLDER_H
#define SAVE_FOLDER_H

#include "common/base.h"

#include <limits.h>

/*
 * Gives the full path of `chosen`, which it makes if it is missing, or for NULL that
 * of the XDG pictures folder, else of the current one. False if it cannot be written.
 */
bool folder_prepare(char folder[PATH_MAX], const char *chosen, struct error *error);

#endif
