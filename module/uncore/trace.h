/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM pmuscope

#if !defined(PMS_UNCORE_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define PMS_UNCORE_TRACE_H

#include <linux/tracepoint.h>

#include "uncore/report.h"

DECLARE_EVENT_CLASS(uncore_ctx,

	TP_PROTO(const struct pms_ctx_fact *fact),

	TP_ARGS(fact),

	TP_STRUCT__entry(
		__array(char, pmu, PMS_NAME_LEN)
		__field(int, cpu)
		__field(int, domain)
		__field(u32, id)
		__field(int, owner)
		__field(int, prev_owner)
		__field(int, refcnt)
		__dynamic_array(char, cpus, pms_cpu_list_size(fact->cpus))
	),

	TP_fast_assign(
		memcpy(__entry->pmu, fact->pmu, PMS_NAME_LEN);
		__entry->cpu = fact->cpu;
		__entry->domain = fact->domain;
		__entry->id = fact->id;
		__entry->owner = fact->owner;
		__entry->prev_owner = fact->prev_owner;
		__entry->refcnt = fact->refcnt;
		snprintf(__get_str(cpus), __get_dynamic_array_len(cpus), "%*pbl",
			 cpumask_pr_args(fact->cpus));
	),

	TP_printk("pmu=%s cpu=%d domain=%d id=%u owner=%d refcnt=%d cpus=%s",
		  __entry->pmu, __entry->cpu, __entry->domain, __entry->id,
		  __entry->owner, __entry->refcnt, __get_str(cpus))
);

DEFINE_EVENT(uncore_ctx, uncore_ctx_create,
	TP_PROTO(const struct pms_ctx_fact *fact),
	TP_ARGS(fact)
);

DEFINE_EVENT(uncore_ctx, uncore_ctx_share,
	TP_PROTO(const struct pms_ctx_fact *fact),
	TP_ARGS(fact)
);

DEFINE_EVENT_PRINT(uncore_ctx, uncore_ctx_migrate,
	TP_PROTO(const struct pms_ctx_fact *fact),
	TP_ARGS(fact),
	TP_printk("pmu=%s cpu=%d domain=%d id=%u owner=%d refcnt=%d cpus=%s prev_owner=%d",
		  __entry->pmu, __entry->cpu, __entry->domain, __entry->id,
		  __entry->owner, __entry->refcnt, __get_str(cpus), __entry->prev_owner)
);

DEFINE_EVENT(uncore_ctx, uncore_ctx_unshare,
	TP_PROTO(const struct pms_ctx_fact *fact),
	TP_ARGS(fact)
);

DEFINE_EVENT(uncore_ctx, uncore_ctx_free,
	TP_PROTO(const struct pms_ctx_fact *fact),
	TP_ARGS(fact)
);

DEFINE_EVENT(uncore_ctx, uncore_ctx_state,
	TP_PROTO(const struct pms_ctx_fact *fact),
	TP_ARGS(fact)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH uncore
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
