/* SPDX-License-Identifier: GPL-2.0 */
/* Why an event that has opened does not count, or has stopped. Any context. */
#ifndef PMS_STALLS_H
#define PMS_STALLS_H

#include <linux/perf_event.h>

#include "why/reasons.h"

struct pms_stall {
	const char *id;
	enum pms_certainty certainty;
	bool has_rivals;	/* other events hold what it needs */
	const char *detail, *fix;
};

/* NULL if nothing is wrong with @event, as far as can be told. */
const struct pms_stall *pms_stall_of(const struct perf_event *event);

#endif
