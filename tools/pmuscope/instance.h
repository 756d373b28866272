/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_INSTANCE_H
#define PMUSCOPE_INSTANCE_H

#include <stdbool.h>
#include <stddef.h>

struct cpus;

struct instance_event {
	struct tep_event *format;
	bool enabled;
};

/* A trace instance of this run's own, on CLOCK_MONOTONIC, with some of the module's events. */
struct instance {
	struct tracefs_instance *tracefs;
	struct tep_handle *tep;
	struct instance_event *events;
	size_t nr_events;
	int pin;	/* an open file, which keeps anyone from removing the instance */
};

/*
 * @events ends with NULL; they start disabled. @filter and @cpus may be NULL. Also
 * removes what killed runs have left. The caller removes @instance either way.
 * An event after the first may be a foreign one, "system:name", which gets no filter.
 */
int instance_create(struct instance *instance, const char * const *events, const char *filter,
		    const struct cpus *cpus);
int instance_remove(struct instance *instance);

/* Records only the task with the global @pid, and all that it forks from now on. */
int instance_follow(struct instance *instance, long pid);

bool instance_is_foreign(const struct instance_event *event);
int instance_switch(struct instance *instance, struct instance_event *event, bool on);

/* Fails once the module has been unloaded, even if it is back. */
int instance_check(const struct instance *instance);

#endif
