// SPDX-License-Identifier: GPL-2.0
/*
 * perf lets any user count a tracepoint in a task of their own. That enables it, and so
 * would arm our probes for the whole machine.
 */
#include <linux/capability.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/trace_events.h>

#include "kernel/access.h"

static int may_open(struct trace_event_call *tracepoint, struct perf_event *event)
{
	return event->parent || perfmon_capable() ? 0 : -EPERM;
}

void pms_access_restrict(void)
{
	unsigned int i;

	for (i = 0; i < THIS_MODULE->num_trace_events; i++)
		WRITE_ONCE(THIS_MODULE->trace_events[i]->perf_perm, may_open);
}
