// SPDX-License-Identifier: GPL-2.0
#include "kernel/contexts.h"
#include "kernel/peek.h"
#include "kernel/types.h"

/* Before bd2756811766 ("perf: Rewrite core context handling"), each PMU had its own. */
static int offset_in_pmu = -1, back_pointer = -1;

/* Since then there is one for each CPU, in a static per-CPU variable. */
static unsigned long common_contexts;

/* An event shows where that variable is. */
static unsigned long find_common_contexts(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	unsigned int cpu = cpumask_first(cpu_online_mask);
	struct perf_event *event;
	unsigned long contexts;

	event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(event))
		return 0;
	contexts = (unsigned long)event->ctx - per_cpu_offset(cpu);
	perf_event_release_kernel(event);
	return contexts;
}

void pms_contexts_locate(void)
{
	const struct pms_btf *btf = pms_types_kernel();

	if (IS_ERR(btf) || common_contexts || offset_in_pmu >= 0)
		return;
	back_pointer = pms_btf_offset(btf, "perf_event_context", "pmu");
	if (back_pointer >= 0)
		offset_in_pmu = pms_btf_offset(btf, "pmu", "pmu_cpu_context");
	else
		common_contexts = find_common_contexts();
}

static struct perf_event_context *context_of(unsigned long pmu, unsigned int cpu)
{
	unsigned long ctx;

	if (common_contexts)
		return (void *)(common_contexts + per_cpu_offset(cpu));
	if (offset_in_pmu < 0)
		return NULL;

	/* The PMU's memory is not trusted, and its lock is about to be taken. */
	ctx = pms_peek_pointer(pmu + offset_in_pmu) + per_cpu_offset(cpu) +
	      offsetof(struct perf_cpu_context, ctx);
	return pms_peek_pointer(ctx + back_pointer) == pmu ? (void *)ctx : NULL;
}

bool pms_context_visit(unsigned long pmu, unsigned int cpu,
		       const struct pms_context_visitor *visitor, void *data)
{
	struct perf_event_context *ctx = context_of(pmu, cpu);
	struct perf_event *event;
	unsigned long flags;

	if (!ctx)
		return false;
	raw_spin_lock_irqsave(&ctx->lock, flags);
	list_for_each_entry(event, &ctx->event_list, event_entry)
		if ((unsigned long)event->pmu == pmu)
			visitor->event(event, data);
	if (visitor->last)
		visitor->last(data);
	raw_spin_unlock_irqrestore(&ctx->lock, flags);
	return true;
}
