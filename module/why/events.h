/* SPDX-License-Identifier: GPL-2.0 */
/* debugfs pmuscope/events: the machine's open perf events, and who holds each. */
#ifndef PMS_EVENTS_H
#define PMS_EVENTS_H

#include <linux/perf_event.h>
#include <linux/seq_file.h>

#define PMS_EVENT_NAME_LEN	64

/* The tracepoint or the probed function of @event, as one word; or else "". Any context. */
void pms_event_name(char name[PMS_EVENT_NAME_LEN], const struct perf_event *event);

int pms_events_show(struct seq_file *m, void *unused);

#endif
