/*
 * Keeps the home folder, the user's name and the host's name out of records that are going to be
 * posted. It covers every text of our own events, and the names of threads.
 */
#ifndef REDACTOR_H
#define REDACTOR_H

#include "common/record.h"

/* Any may be NULL. */
struct private_names {
	const char *home, *user, *host;
};

struct redactor;

struct redactor *redactor_create(struct private_names names, struct record_sink next);
struct redactor *redactor_create_for_user(struct record_sink next); /* whoever runs this */
void redactor_destroy(struct redactor *redactor);

/* In what it passes on, a home folder is "~" and each of the names is "*". */
struct record_sink redactor_sink(struct redactor *redactor);

#endif
