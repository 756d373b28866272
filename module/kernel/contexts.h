/* SPDX-License-Identifier: GPL-2.0 */
/* perf's contexts, and the events in them. */
#ifndef PMS_CONTEXTS_H
#define PMS_CONTEXTS_H

#include <linux/perf_event.h>

#include "kernel/holder.h"

/* Of one context. Users decide how many there are, and a visit keeps interrupts off. */
#define PMS_MAX_VISITS	4096

/* Both run under the context's lock, so no event is half way onto a counter. */
struct pms_context_visitor {
	void (*event)(const struct perf_event *event, void *data);
	void (*last)(void *data);
};

/* Needs a hold on the kernel's types, and sleeps. After an error, every visit returns false. */
void pms_contexts_init(void);
int pms_contexts_error(void);

/*
 * Visits the events of the struct pmu at @pmu on @cpu; false if it cannot. The
 * PMU may not be freed meanwhile: perf_pmu_unregister() waits for RCU readers.
 */
bool pms_context_visit(unsigned long pmu, unsigned int cpu,
		       const struct pms_context_visitor *visitor, void *data);

/* Visits each event that is in a context of a CPU or a task; false if it cannot. */
bool pms_context_visit_all(const struct pms_context_visitor *visitor, void *data);

/*
 * Who holds the counters that @event wants: see pms_tally_spell(). False if there may be
 * more. Hold no context's lock.
 */
bool pms_context_list_rivals(const struct perf_event *event, char text[PMS_HOLDERS_LEN]);

bool pms_contexts_by_pmu(void);

/* One word, even if @pmu is NULL or has been freed. */
void pms_pmu_name(char *name, size_t size, const struct pmu *pmu);

#endif
