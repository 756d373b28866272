// SPDX-License-Identifier: GPL-2.0
#include "kernel/log.h"
#include "kernel/replay.h"
#include "uncore/report.h"

#define CREATE_TRACE_POINTS
#include "uncore/trace.h"

static const char * const change_names[] = {
	[PMS_CTX_CREATE]	= "create",
	[PMS_CTX_SHARE]		= "share",
	[PMS_CTX_MIGRATE]	= "migrate",
	[PMS_CTX_UNSHARE]	= "unshare",
	[PMS_CTX_FREE]		= "free",
	[PMS_CTX_STATE]		= "state",
};

void pms_report_ctx(enum pms_ctx_change change, const struct pms_ctx_fact *fact)
{
	char extra[sizeof(" prev_owner=-2147483648")] = "";

	switch (change) {
	case PMS_CTX_CREATE:
		trace_uncore_ctx_create(fact);
		break;
	case PMS_CTX_SHARE:
		trace_uncore_ctx_share(fact);
		break;
	case PMS_CTX_MIGRATE:
		trace_uncore_ctx_migrate(fact);
		snprintf(extra, sizeof(extra), " prev_owner=%d", fact->prev_owner);
		break;
	case PMS_CTX_UNSHARE:
		trace_uncore_ctx_unshare(fact);
		break;
	case PMS_CTX_FREE:
		trace_uncore_ctx_free(fact);
		break;
	case PMS_CTX_STATE:
		trace_uncore_ctx_state(fact);
		break;
	}

	pms_debug("uncore_ctx_%s: pmu=%s cpu=%d domain=%d id=%u owner=%d refcnt=%d cpus=%*pbl%s\n",
		  change_names[change], fact->pmu, fact->cpu, fact->domain, fact->id,
		  fact->owner, fact->refcnt, cpumask_pr_args(fact->cpus), extra);
}

void pms_report_replay_state(void (*play)(struct trace_event_file *file))
{
	static struct pms_replay replay = { .event = &event_uncore_ctx_state };

	replay.play = play;
	pms_replay_add(&replay);
}

void pms_report_state_to(struct trace_event_file *file, const struct pms_ctx_fact *fact)
{
	trace_event_raw_event_uncore_ctx(file, fact);
}
