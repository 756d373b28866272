/* SPDX-License-Identifier: GPL-2.0 */
/* Probes on the driver's event_init, add and del. They rest until someone listens. */
#ifndef PMS_COUNTERS_H
#define PMS_COUNTERS_H

#include <linux/seq_file.h>

#include "kernel/probes.h"
#include "uncore/driver.h"

/* The probes whose facts can go to the log. */
extern struct pms_probes pms_uncore_event_probes;

/* A failure shows in the status, and the rest of the part goes on. @driver must stay. */
void pms_counters_attach(const struct pms_driver *driver);
void pms_counters_detach(void);
void pms_counters_status(struct seq_file *m);

/* The tracepoints' callbacks. */
int pms_counters_get_init(void);
void pms_counters_put_init(void);
int pms_counters_get(void);
void pms_counters_put(void);

#endif
