// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "kernel/peek.h"
#include "kernel/probes.h"
#include "kernel/replay.h"
#include "kernel/types.h"

/* An instance that has enabled an event, and is yet to record. */
struct request {
	struct list_head node;
	struct trace_event_file *file;
	const struct pms_replay *replay;
};

static DEFINE_MUTEX(setup_lock);	/* replays, and the probe */
static LIST_HEAD(replays);
static DEFINE_RAW_SPINLOCK(lock);	/* waiting and served */
static LIST_HEAD(waiting);
static LIST_HEAD(served);

/* The way from a struct trace_array to its buffer's switch; negative if unknown. */
static int buffer_offset = -1, disabled_offset = -1;

static bool is_recording(const struct trace_event_file *file)
{
	unsigned long buffer;
	int disabled;

	if (buffer_offset < 0 || disabled_offset < 0)
		return true;
	buffer = pms_peek_pointer((unsigned long)file->tr + buffer_offset);
	return !pms_peek(&disabled, buffer + disabled_offset, sizeof(disabled)) || !disabled;
}

static void serve_requests(void)
{
	struct request *request, *next;
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	list_for_each_entry_safe(request, next, &waiting, node) {
		if (!is_recording(request->file))
			continue;
		request->replay->play(request->file);
		list_move(&request->node, &served);
	}
	raw_spin_unlock_irqrestore(&lock, flags);
}

static int buffer_switched_on(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	/* A traceon trigger can get here from an NMI, or from under our own locks. */
	if (in_task() && (regs->flags & X86_EFLAGS_IF))
		serve_requests();
	return 0;
}

static const struct pms_probe switch_probe = {
	.symbol = "ring_buffer_record_on",
	.leave = buffer_switched_on,
};

static struct pms_probes probes = { .table = &switch_probe, .count = 1, .max_active = 8 };

static int arm_probe(bool on)
{
	if (on && !probes.users)
		return pms_probes_get(&probes);
	if (!on && probes.users)
		pms_probes_put(&probes);
	return 0;
}

/* Drops the waiting request of @file, or all if NULL, and the served ones. */
static void tidy_requests(const struct trace_event_file *file)
{
	struct request *request, *next;
	LIST_HEAD(done);
	bool any;

	raw_spin_lock_irq(&lock);
	list_splice_init(&served, &done);
	list_for_each_entry_safe(request, next, &waiting, node)
		if (!file || request->file == file)
			list_move(&request->node, &done);
	any = !list_empty(&waiting);
	raw_spin_unlock_irq(&lock);

	list_for_each_entry_safe(request, next, &done, node)
		kfree(request);
	arm_probe(any);
}

static int add_request(const struct pms_replay *replay, struct trace_event_file *file)
{
	struct request *request = kmalloc(sizeof(*request), GFP_KERNEL);
	int err;

	if (!request)
		return -ENOMEM;
	request->file = file;
	request->replay = replay;
	raw_spin_lock_irq(&lock);
	list_add_tail(&request->node, &waiting);
	raw_spin_unlock_irq(&lock);

	serve_requests();
	if (list_empty_careful(&waiting))
		return 0;
	err = arm_probe(true);
	/* The buffer may have been switched on while the probe was not armed. */
	serve_requests();
	if (err)
		tidy_requests(file);
	return err;
}

static const struct pms_replay *replay_of(const struct trace_event_call *event)
{
	const struct pms_replay *replay;

	list_for_each_entry(replay, &replays, node)
		if (replay->event == event)
			return replay;
	return NULL;
}

/* Also runs after the module's exit function, and then finds no replay. */
static int register_event(struct trace_event_call *event, enum trace_reg type, void *data)
{
	int err = trace_event_reg(event, type, data);
	const struct pms_replay *replay;

	/* Some of perf's calls come in atomic context. */
	if (err || (type != TRACE_REG_REGISTER && type != TRACE_REG_UNREGISTER))
		return err;

	mutex_lock(&setup_lock);
	replay = replay_of(event);
	if (replay && type == TRACE_REG_REGISTER)
		err = add_request(replay, data);
	else if (replay)
		tidy_requests(data);
	mutex_unlock(&setup_lock);

	if (err)
		trace_event_reg(event, TRACE_REG_UNREGISTER, data);
	return err;
}

void pms_replay_add(struct pms_replay *replay)
{
	mutex_lock(&setup_lock);
	list_add(&replay->node, &replays);
	WRITE_ONCE(replay->event->class->reg, register_event);
	mutex_unlock(&setup_lock);
}

/* Without BTF or the probe, each replay is tried at once instead. */
void pms_replay_init(void)
{
	const struct pms_btf *btf = pms_types_kernel();
	int outer, inner;

	if (IS_ERR(btf))
		return;
	outer = pms_btf_offset(btf, "trace_array", "array_buffer");
	inner = pms_btf_offset(btf, "array_buffer", "buffer");
	if (outer < 0 || inner < 0 || pms_probes_install(&probes, NULL))
		return;
	buffer_offset = outer + inner;
	disabled_offset = pms_btf_offset(btf, "trace_buffer", "record_disabled");
}

void pms_replay_exit(void)
{
	mutex_lock(&setup_lock);
	INIT_LIST_HEAD(&replays);
	pms_probes_remove(&probes);
	tidy_requests(NULL);
	mutex_unlock(&setup_lock);
}
