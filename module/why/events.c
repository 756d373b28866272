// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/fdtable.h>
#include <linux/sched/signal.h>

#include "kernel/contexts.h"
#include "kernel/peek.h"
#include "why/events.h"
#include "why/gather.h"
#include "why/stalls.h"

/* Each is a walk of a context. */
#define MAX_RIVAL_LISTS	256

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

/* pid is as the reader sees it, and 0 for a process outside the reader's namespace. */
static void show_process(struct seq_file *m, const struct pms_holder *holder,
			 struct task_struct *task)
{
	seq_printf(m, " comm=%s pid=%d global_pid=%d", holder->comm, task ? task_tgid_vnr(task) : 0,
		   holder->pid);
	if (task)
		seq_printf(m, " uid=%u", from_kuid_munged(&init_user_ns, task_uid(task)));
}

/* Under RCU, which keeps the owner's task_struct. */
static void show_opener(struct seq_file *m, const struct perf_event *event)
{
	struct task_struct *owner = READ_ONCE(event->owner);
	struct pms_holder holder;

	pms_holder_of_event(&holder, (unsigned long)event);
	show_process(m, &holder, holder.pid ? owner : NULL);
	if (pms_holder_is_kernel(&holder) && event->overflow_handler)
		seq_printf(m, " handler=%ps", event->overflow_handler);
}

static void show_event(const struct perf_event *event, void *data)
{
	const struct pms_stall *stall = pms_stall_of(event);
	struct seq_file *m = data;
	char pmu[PMS_PMU_NAME_LEN], name[PMS_EVENT_NAME_LEN];

	/* The copies that tasks inherit go with their parent. */
	if (event->parent || seq_has_overflowed(m))
		return;

	pms_pmu_name(pmu, sizeof(pmu), READ_ONCE(event->pmu));
	seq_printf(m, "event id=%llu pmu=%s type=%u config=0x%llx cpu=%d target=%d state=%s",
		   event->id, pmu, event->attr.type, event->attr.config, event->cpu,
		   event->hw.target ? task_pid_vnr(event->hw.target) : -1,
		   state_name(READ_ONCE(event->state)));
	seq_printf(m, " %s=%llu pinned=%d exclusive=%d inherit=%d bpf=%d ring_kb=%ld",
		   event->attr.freq ? "freq" : "period", event->attr.sample_period,
		   event->attr.pinned, event->attr.exclusive, event->attr.inherit,
		   !!READ_ONCE(event->prog), pms_gather_ring_kb(event));
	pms_gather_name(name, event);
	if (name[0])
		seq_printf(m, " name=%s", name);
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
	int *rival_lists;	/* so far */
};

/* This takes the contexts' locks, which is why it is no part of the event's own line. */
static void show_rivals(const struct descriptors *of, const struct perf_event *event)
{
	const struct pms_stall *stall = pms_stall_of(event);
	char rivals[PMS_HOLDERS_LEN];

	if (!stall || !stall->has_rivals || ++*of->rival_lists > MAX_RIVAL_LISTS)
		return;
	pms_context_list_rivals(event, rivals);
	seq_printf(of->m, " rivals=%s", rivals);
}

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
	seq_printf(of->m, "holder id=%llu fd=%u", event->id, fd);
	show_process(of->m, &holder, of->task);
	show_rivals(of, event);
	seq_putc(of->m, '\n');
	return seq_has_overflowed(of->m);
}

/* Threads nearly always share one table, and a leader that has exited has none. */
static void show_descriptors(struct seq_file *m, struct task_struct *process, int *rival_lists)
{
	const struct files_struct *shown = NULL;
	struct descriptors of = { .m = m, .rival_lists = rival_lists };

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
	int rival_lists = 0;

	/* An event that hotplug is moving to another CPU would look lost. */
	cpus_read_lock();
	seq_printf(m, "reader global_pid=%d\n", task_tgid_nr(current));
	if (!pms_context_visit_all(&visitor, m))
		seq_printf(m,
			   "unreachable detail=perf's contexts cannot be found, or one has over %d events\n",
			   PMS_MAX_VISITS);
	rcu_read_lock();
	for_each_process(process) {
		if (seq_has_overflowed(m))
			break;
		show_descriptors(m, process, &rival_lists);
	}
	rcu_read_unlock();
	cpus_read_unlock();
	return 0;
}
