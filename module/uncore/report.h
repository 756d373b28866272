/* SPDX-License-Identifier: GPL-2.0 */
/* Turns facts into tracepoints and log lines. */
#ifndef PMS_REPORT_H
#define PMS_REPORT_H

#include <linux/cpumask.h>

#include "uncore/layout.h"

#define PMS_MAX_CPU_LIST	1024

struct trace_event_file;

enum pms_ctx_change {
	PMS_CTX_CREATE,
	PMS_CTX_SHARE,
	PMS_CTX_MIGRATE,
	PMS_CTX_UNSHARE,
	PMS_CTX_FREE,
	PMS_CTX_STATE,
};

/* A context after a change. */
struct pms_ctx_fact {
	const char *pmu;		/* PMS_NAME_LEN bytes */
	int cpu;			/* the CPU that came or went */
	int domain;
	u32 id;
	int owner, prev_owner;
	int refcnt;
	const struct cpumask *cpus;
};

static inline int pms_cpu_list_size(const struct cpumask *cpus)
{
	return min(snprintf(NULL, 0, "%*pbl", cpumask_pr_args(cpus)) + 1, PMS_MAX_CPU_LIST);
}

void pms_report_ctx(enum pms_ctx_change change, const struct pms_ctx_fact *fact);

/* Has @play called for each trace instance that enables uncore_ctx_state. */
void pms_report_replay_state(void (*play)(struct trace_event_file *file));
void pms_report_state_to(struct trace_event_file *file, const struct pms_ctx_fact *fact);

#endif
