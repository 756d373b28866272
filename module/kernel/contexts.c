// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>

#include "kernel/contexts.h"
#include "kernel/peek.h"
#include "kernel/types.h"

#define MAX_PMUS	4096

/* Before bd2756811766 ("perf: Rewrite core context handling"), each PMU had its own. */
static int offset_in_pmu = -1, back_pointer = -1;

/* Since then there is one for each CPU, in a static per-CPU variable. */
static unsigned long common_contexts;

/* The way into the list of all PMUs. */
static unsigned long software_pmu;

static int error;

/* An event shows where both are. */
static int locate(void)
{
	const struct pms_btf *btf = pms_types_kernel();
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	unsigned int cpu = cpumask_first(cpu_online_mask);
	struct perf_event *event;

	if (IS_ERR(btf))
		return PTR_ERR(btf);
	event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event);

	back_pointer = pms_btf_offset(btf, "perf_event_context", "pmu");
	if (back_pointer >= 0)
		offset_in_pmu = pms_btf_offset(btf, "pmu", "pmu_cpu_context");
	else
		common_contexts = (unsigned long)event->ctx - per_cpu_offset(cpu);
	software_pmu = (unsigned long)event->pmu;
	perf_event_release_kernel(event);
	return 0;
}

void pms_contexts_init(void)
{
	error = locate();
}

int pms_contexts_error(void)
{
	return error;
}

bool pms_contexts_by_pmu(void)
{
	return offset_in_pmu >= 0;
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

/* With a @pmu of 0, visits the events of all. False if there are too many. */
static bool visit(struct perf_event_context *ctx, unsigned long pmu,
		  const struct pms_context_visitor *visitor, void *data)
{
	struct perf_event *event;
	unsigned long flags;
	int count = 0;

	if (!ctx)
		return true;
	raw_spin_lock_irqsave(&ctx->lock, flags);
	list_for_each_entry(event, &ctx->event_list, event_entry) {
		if (++count > PMS_MAX_VISITS)
			break;
		if (!pmu || (unsigned long)event->pmu == pmu)
			visitor->event(event, data);
	}
	if (visitor->last)
		visitor->last(data);
	raw_spin_unlock_irqrestore(&ctx->lock, flags);
	return count <= PMS_MAX_VISITS;
}

bool pms_context_visit(unsigned long pmu, unsigned int cpu,
		       const struct pms_context_visitor *visitor, void *data)
{
	struct perf_event_context *ctx = context_of(pmu, cpu);

	return ctx && visit(ctx, pmu, visitor, data);
}

/* Needs RCU. A task has one context, or before the rewrite one for each kind of PMU. */
static bool visit_task(struct task_struct *task, unsigned long pmu,
		       const struct pms_context_visitor *visitor, void *data)
{
	unsigned long first = (unsigned long)&task->perf_event_ctxp, at;
	bool whole = true;

	for (at = first; at < first + sizeof(task->perf_event_ctxp); at += sizeof(void *))
		whole &= visit((void *)pms_peek_pointer(at), pmu, visitor, data);
	return whole;
}

/* The ring also passes through the list's head, which has no context that points back. */
static bool visit_cpu(unsigned int cpu, const struct pms_context_visitor *visitor, void *data)
{
	unsigned long pmu = software_pmu;
	bool whole = true;
	int steps = 0;

	do {
		whole &= visit(context_of(pmu, cpu), 0, visitor, data);
		pmu = pms_peek_pointer(pmu + offsetof(struct pmu, entry.next)) -
		      offsetof(struct pmu, entry);
	} while (pms_contexts_by_pmu() && pmu != software_pmu && ++steps < MAX_PMUS);
	return whole;
}

bool pms_context_visit_all(const struct pms_context_visitor *visitor, void *data)
{
	struct task_struct *process, *task;
	bool whole = true;
	unsigned int cpu;

	if (!software_pmu)
		return false;
	rcu_read_lock();
	for_each_possible_cpu(cpu)
		whole &= visit_cpu(cpu, visitor, data);
	for_each_process_thread(process, task)
		whole &= visit_task(task, 0, visitor, data);
	rcu_read_unlock();
	return whole;
}

static void count_rival(const struct perf_event *event, void *tally)
{
	if (event->state == PERF_EVENT_STATE_ACTIVE ||
	    (event->state == PERF_EVENT_STATE_INACTIVE && event->hw.target && event->attr.pinned))
		pms_tally_add(tally, (unsigned long)event);
}

bool pms_context_list_rivals(const struct perf_event *event, char text[PMS_HOLDERS_LEN])
{
	static const struct pms_context_visitor visitor = { .event = count_rival };
	struct task_struct *task = event->hw.target;
	unsigned long pmu = (unsigned long)event->pmu;
	struct pms_tally tally = {};
	bool whole = true;

	rcu_read_lock();
	if (event->cpu >= 0 || task)
		whole = pms_context_visit(pmu, event->cpu >= 0 ? event->cpu : task_cpu(task),
					  &visitor, &tally);
	if (task)
		whole &= visit_task(task, pmu, &visitor, &tally);
	pms_tally_spell(&tally, text);
	rcu_read_unlock();
	return whole;
}

void pms_pmu_name(char *name, size_t size, const struct pmu *pmu)
{
	unsigned long text = pms_peek_pointer((unsigned long)pmu + offsetof(struct pmu, name));

	/* Older kernels leave the two software clocks without a name. */
	if (text)
		pms_peek_word(name, size, text);
	else
		strscpy(name, pmu ? "software" : "none", size);
}
