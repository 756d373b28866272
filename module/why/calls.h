/* SPDX-License-Identifier: GPL-2.0 */
/* Probes on perf_event_open(), on mappings and ioctls of an event, and on its closing. */
#ifndef PMS_CALLS_H
#define PMS_CALLS_H

#include "kernel/probes.h"

extern struct pms_probes pms_why_probes;

unsigned long pms_calls_missed(void);

/* The tracepoints' callbacks. */
int pms_calls_get(void);
void pms_calls_put(void);

#endif
