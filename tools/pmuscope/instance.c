// SPDX-License-Identifier: GPL-2.0
/* The private trace instance. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <tracefs.h>
#include <unistd.h>

#include "cpulist.h"
#include "instance.h"
#include "output.h"

#define SYSTEM	"pmuscope"

static int cannot(const char *what, const char *name)
{
	return output_problem("tracefs", "cannot %s %s: %s; see the kernel's log", what, name,
			      strerror(errno));
}

/* The kernel refuses to remove an instance with an open file, so that of a live run stays. */
static void sweep(DIR *instances)
{
	const struct dirent *entry;

	while ((entry = readdir(instances)))
		if (!fnmatch(SYSTEM "-+([0-9]).+([0-9])", entry->d_name, FNM_EXTMATCH))
			unlinkat(dirfd(instances), entry->d_name, AT_REMOVEDIR);
}

static int make_pinned(struct instance *instance)
{
	char name[64];
	int serial = 0;

	/* A run in another PID namespace may have the same number. */
	do
		snprintf(name, sizeof(name), SYSTEM "-%d.%d", getpid(), serial++);
	while (tracefs_instance_exists(name));

	instance->tracefs = tracefs_instance_create(name);
	if (!instance->tracefs)
		return cannot("create the trace instance", name);
	instance->pin = tracefs_instance_file_open(instance->tracefs, "tracing_on",
						   O_RDONLY | O_CLOEXEC);
	return instance->pin < 0 ? cannot("open the trace instance", name) : 0;
}

static int make(struct instance *instance)
{
	const char *root = NULL;
	DIR *instances;
	char *path;
	int err;

	/* Asked for its directory, libtracefs would mount it. */
	if (tracefs_tracing_dir_is_mounted(false, &root) <= 0)
		return output_problem("no-tracefs", "tracefs is not mounted; as root, run: %s",
				      "mount -t tracefs tracefs /sys/kernel/tracing");
	path = memory_printf("%s/instances", root);
	instances = opendir(path);

	/* The lock keeps another run from sweeping the new instance before it is pinned. */
	if (!instances || flock(dirfd(instances), LOCK_EX)) {
		err = cannot("use", path);
	} else {
		sweep(instances);
		err = make_pinned(instance);
	}
	if (instances)
		closedir(instances);
	free(path);
	return err;
}

/* tracefs_local_events() would also read kallsyms, which nothing here needs. */
static int add_event(struct instance *instance, const char *name, const char *filter)
{
	const char *colon = strchr(name, ':');
	struct tep_event *format = NULL;
	char *text, system[64] = SYSTEM;
	int size;

	if (colon) {
		snprintf(system, sizeof(system), "%.*s", (int)(colon - name), name);
		name = colon + 1;
		filter = NULL;
	}
	text = tracefs_event_file_read(instance->tracefs, system, name, "format", &size);
	if (text && !tep_parse_event(instance->tep, text, size, system))
		format = tep_find_event_by_name(instance->tep, system, name);
	free(text);
	if (!format)
		return output_problem("no-tracepoint", "cannot read the format of %s:%s; %s",
				      system, name, "use a module and a command of one version");
	if (filter &&
	    tracefs_event_file_write(instance->tracefs, system, name, "filter", filter) < 0)
		return cannot("set the filter of", name);

	instance->events = memory_resize(instance->events, instance->nr_events + 1,
					 sizeof(*instance->events));
	instance->events[instance->nr_events++] = (struct instance_event){ .format = format };
	return 0;
}

static int limit_cpus(struct instance *instance, const struct cpus *cpus)
{
	char *list = cpulist_format(cpus);
	int err = 0;

	if (tracefs_instance_set_affinity(instance->tracefs, list) < 0)
		err = cannot("trace CPUs", list);
	free(list);
	return err;
}

int instance_create(struct instance *instance, const char * const *events, const char *filter,
		    const struct cpus *cpus)
{
	*instance = (struct instance){ .tep = memory_check(tep_alloc()), .pin = -1 };
	tep_set_long_size(instance->tep, sizeof(long));
	if (make(instance))
		return -1;

	/* The default clock cannot be compared between CPUs, or with the time in user space. */
	if (tracefs_instance_file_write(instance->tracefs, "trace_clock", "mono") < 0)
		return cannot("set the trace clock to", "mono");
	if (cpus && limit_cpus(instance, cpus))
		return -1;
	for (; *events; events++)
		if (add_event(instance, *events, filter))
			return -1;
	return 0;
}

int instance_follow(struct instance *instance, long pid)
{
	char text[32];

	snprintf(text, sizeof(text), "%ld", pid);
	if (tracefs_instance_file_write(instance->tracefs, "options/event-fork", "1") < 0 ||
	    tracefs_instance_file_write(instance->tracefs, "set_event_pid", text) < 0)
		return cannot("follow the children of process", text);
	return 0;
}

bool instance_is_foreign(const struct instance_event *event)
{
	return strcmp(event->format->system, SYSTEM) != 0;
}

int instance_switch(struct instance *instance, struct instance_event *event, bool on)
{
	if (event->enabled != on &&
	    tracefs_event_file_write(instance->tracefs, event->format->system, event->format->name,
				     "enable", on ? "1" : "0") < 0)
		return cannot(on ? "enable" : "disable", event->format->name);
	event->enabled = on;
	return 0;
}

int instance_check(const struct instance *instance)
{
	const struct instance_event *event = instance->events;
	char *state = tracefs_event_file_read(instance->tracefs, event->format->system,
					      event->format->name, "enable", NULL);
	bool intact = state && (*state == '1') == event->enabled;

	free(state);
	if (intact)
		return 0;
	return output_problem("unloaded", "the module's tracepoints have gone; %s",
			      "load it, and start again");
}

int instance_remove(struct instance *instance)
{
	int err = 0;

	if (instance->tracefs) {
		const char *name = tracefs_instance_get_name(instance->tracefs);

		if (instance->pin >= 0)
			close(instance->pin);
		/* Another run's sweep may have been quicker. */
		if (tracefs_instance_destroy(instance->tracefs) &&
		    tracefs_instance_exists(name)) {
			tracefs_instance_file_write(instance->tracefs, "events/enable", "0");
			err = output_problem("tracefs", "the trace instance %s is in use; %s", name,
					     "the next run will remove it");
		}
		tracefs_instance_free(instance->tracefs);
	}
	if (instance->tep)
		tep_free(instance->tep);
	free(instance->events);
	return err;
}
