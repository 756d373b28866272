/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_OPTIONS_H
#define PMUSCOPE_OPTIONS_H

#include <stdbool.h>

/* A string is NULL if it was not given. */
struct options {
	const char *command;
	const char *output;
	const char *debugfs;
	bool json;
	bool help;
	bool version;
};

extern const char options_help[];

int options_parse(struct options *options, int argc, char **argv);

#endif
