/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tracepoints that describe standing state, once to each trace instance that
 * enables them.
 *
 * A tracepoint's own enable callback cannot do that. It runs only for the first
 * user, before that user is attached, and trace-cmd enables events while its
 * buffer is still off. So this hooks the event's class, and holds the replay
 * back until the instance records.
 */
#ifndef PMS_REPLAY_H
#define PMS_REPLAY_H

#include <linux/trace_events.h>

struct pms_replay {
	struct trace_event_call *event;
	/* Writes to @file alone. Runs with interrupts off, never in an interrupt. */
	void (*play)(struct trace_event_file *file);
	struct list_head node;
};

/* Needs a hold on the kernel's types. */
void pms_replay_init(void);

/* No replay runs once this returns. */
void pms_replay_exit(void);

void pms_replay_add(struct pms_replay *replay);

#endif
