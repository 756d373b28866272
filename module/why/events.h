/* SPDX-License-Identifier: GPL-2.0 */
/* debugfs pmuscope/events: the machine's open perf events, and who holds each. */
#ifndef PMS_EVENTS_H
#define PMS_EVENTS_H

#include <linux/seq_file.h>

int pms_events_show(struct seq_file *m, void *unused);

#endif
