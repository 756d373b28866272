/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_LIVE_H
#define PMUSCOPE_LIVE_H

#include <stdbool.h>
#include <stdint.h>

#include "command.h"
#include "sample.h"

struct cpus;

/* What a live subcommand follows, and what it does with it. */
struct live {
	const char * const *events;	/* pmuscope's, or "system:event"; ends with NULL */
	const char *filter;		/* for each of them, in ftrace's syntax; or NULL */
	const struct cpus *cpus;	/* to trace, and to keep off; NULL for all */
	long duration_ms;		/* from the first enabling; 0 for no limit */
	bool without_module;
	void *data;

	/* Optional. The events have been enabled for the first time. */
	void (*started)(void *data);
	/* In order of time. @sample lasts only for the call. */
	void (*sample)(void *data, const struct sample *sample);
	/* Optional. All samples from before @time have been handed out. */
	void (*tick)(void *data, uint64_t time);
	/* Optional. The run is over, but what this makes the module say is still recorded. */
	void (*closing)(void *data);
	/* After the last sample. */
	enum exit_status (*end)(void *data);
};

/*
 * Runs until a signal, "stop" or the end of the user's command, and heeds the options of
 * TAKES_LIVE. Returns that command's status if there is one; otherwise that of end(),
 * with EXIT_UNCHECKED for EXIT_CLEAN if anything was lost.
 */
int live_run(const struct live *live, const struct options *options);

#endif
