// SPDX-License-Identifier: GPL-2.0
#include "uncore/hardware.h"
#include "uncore/hotplug.h"
#include "uncore/ledger.h"

static unsigned int *cpu_of(struct kretprobe_instance *ri)
{
	return (unsigned int *)ri->data;
}

static int enter_step(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	*cpu_of(ri) = regs_get_kernel_argument(regs, 0);
	return *cpu_of(ri) >= nr_cpu_ids;
}

/*
 * The classic driver finds its sibling here, but a CPU that is not yet online
 * cannot trace: its online or dead step tells the story instead. While the
 * driver loads, every CPU is online and starts before any takes the next step.
 */
static int enter_starting(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	pms_hardware_read_here();
	return enter_step(ri, regs) || !cpu_online(*cpu_of(ri));
}

static int leave_joining(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	pms_hardware_read_here();
	pms_ledger_joined(*cpu_of(ri));
	return 0;
}

static int leave_down_prepare(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	pms_ledger_moved(*cpu_of(ri));
	return 0;
}

static int enter_dead(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	if (enter_step(ri, regs))
		return 1;
	pms_ledger_leaving(*cpu_of(ri));
	return 0;
}

static int leave_dead(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	pms_ledger_left(*cpu_of(ri));
	return 0;
}

static const struct pms_probe steps[] = {
	{ "amd_uncore_cpu_starting",	 enter_starting, leave_joining,	     sizeof(int) },
	{ "amd_uncore_cpu_online",	 enter_step,	 leave_joining,	     sizeof(int) },
	{ "amd_uncore_cpu_down_prepare", enter_step,	 leave_down_prepare, sizeof(int) },
	{ "amd_uncore_cpu_dead",	 enter_dead,	 leave_dead,	     sizeof(int) },
};

struct pms_probes pms_hotplug_probes = {
	.table = steps,
	.count = ARRAY_SIZE(steps),
	.max_active = 4,	/* the kernel takes one step at a time */
};
