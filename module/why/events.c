// SPDX-License-Identifier: GPL-2.0
#include <linux/fdtable.h>
#include <linux/sched/signal.h>

#include "kernel/contexts.h"
#include "kernel/peek.h"
#include "why/events.h"
#include "why/gather.h"
#include "why/stalls.h"

static const char *state_name(enum perf_event_state state)
{
	switch (state) {
	case PERF_EVENT_STATE_ACTIVE:
		return "active";
	case PERF_EVENT_STATE_INACTIVE:
		return "inactive";
	case PERF_EVENT_STATE_OFF:
		return "off";
	case PERF_EVENT_STATE_ERROR:
		return "error";
	default:
		return "exited";
	}
}

/* Under RCU, which keeps the owner's task_struct. Pids are as the reader sees them. */
static void show_opener(struct seq_file *m, const struct perf_event *event)
{
	struct task_struct *owner = READ_ONCE(event->owner);
	struct pms_holder holder;

	pms_holder_of_event(&holder, (unsigned long)event);
	seq_printf(m, " comm=%s pid=%d", holder.comm, owner && holder.pid ? task_tgid_vnr(owner) : 0);
	if (strcmp(holder.comm, "[kernel]") || !event->overflow_handler)
		return;
	seq_printf(m, " handler=%ps", event->overflow_handler);
}

static void show_event(const struct perf_event *event, void *data)
{
	const struct pms_stall *stall = pms_stall_of(event);
	struct seq_file *m = data;
	char pmu[PMS_PMU_NAME_LEN];

	/* The copies that tasks inherit go with their parent. */
	if (event->parent)
		return;

	pms_peek_word(pmu, sizeof(pmu), (unsigned long)pms_pmu_name(event->pmu));
	seq_printf(m, "event id=%llu pmu=%s type=%u config=0x%llx cpu=%d target=%d state=%s",
		   event->id, pmu, event->attr.type, event->attr.config, event->cpu,
		   event->hw.target ? task_pid_vnr(event->hw.target) : -1,
		   state_name(READ_ONCE(event->state)));
	seq_printf(m, " %s=%llu pinned=%d exclusive=%d inherit=%d bpf=%d ring_kb=%ld",
		   event->attr.freq ? "freq" : "period", event->attr.sample_period,
		   event->attr.pinned, event->attr.exclusive, event->attr.inherit,
		   !!READ_ONCE(event->prog), pms_gather_ring_kb(event));
	if (stall)
		seq_printf(m, " stall=%s certainty=%s", stall->id,
			   pms_certainty_name(stall->certainty));
	show_opener(m, event);
	seq_putc(m, '\n');
	if (stall)
		seq_printf(m, "stall id=%llu detail=%s\nfix id=%llu detail=%s\n", event->id,
			   stall->detail, event->id, stall->fix);
}

struct descriptors {
	struct seq_file *m;
	struct task_struct *task;
};

/* The table's lock keeps the file, and so the event. */
static int show_descriptor(const void *data, struct file *file, unsigned int fd)
{
	const struct perf_event *event = pms_gather_event_of(file);
	const struct descriptors *of = data;
	struct pms_holder holder;

	if (!event)
		return 0;
	/* An offline CPU or an exit has taken it out of its context. */
	if (!(READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT))
		show_event(event, of->m);
	pms_holder_of_task(&holder, (unsigned long)of->task);
	seq_printf(of->m, "holder id=%llu comm=%s pid=%d uid=%u fd=%u\n", event->id, holder.comm,
		   task_tgid_vnr(of->task), from_kuid_munged(&init_user_ns, task_uid(of->task)), fd);
	return 0;
}

/* Threads nearly always share one table, and a leader that has exited has none. */
static void show_descriptors(struct seq_file *m, struct task_struct *process)
{
	const struct files_struct *shown = NULL;
	struct descriptors of = { m };

	for_each_thread(process, of.task) {
		task_lock(of.task);
		if (of.task->files && of.task->files != shown) {
			shown = of.task->files;
			iterate_fd(of.task->files, 0, show_descriptor, &of);
		}
		task_unlock(of.task);
	}
}

int pms_events_show(struct seq_file *m, void *unused)
{
	static const struct pms_context_visitor visitor = { .event = show_event };
	struct task_struct *process;

	if (!pms_context_visit_all(&visitor, m))
		seq_puts(m, "unreachable detail=perf's contexts cannot be found\n");
	rcu_read_lock();
	for_each_process(process)
		show_descriptors(m, process);
	rcu_read_unlock();
	return 0;
}
