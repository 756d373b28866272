/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_RECORD_H
#define PMUSCOPE_RECORD_H

#include <stdbool.h>

#include "output.h"

struct debugfs_file;

/*
 * A cursor over a file's lines, each "word key=value ... [detail=rest of line]".
 * It cuts the file's text up in place, and its strings point into that text.
 */
struct record {
	const char *path;
	unsigned int line;
	const char *word;
	char *end;	/* of this line */
	char *next;
};

void record_start(struct record *record, struct debugfs_file *file);
bool record_next(struct record *record);

/* Returns NULL if @key is absent, and "" if it has no value. */
const char *record_find(const struct record *record, const char *key);

/* These require @key, and report a malformed line. */
int record_text(const struct record *record, const char *key, const char **value);
int record_number(const struct record *record, const char *key, long *value);
int record_cpus(const struct record *record, const char *key, const char **value);

__printf(2, 3) int record_malformed(const struct record *record, const char *format, ...);

#endif
