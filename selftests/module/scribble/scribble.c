// SPDX-License-Identifier: GPL-2.0
/*
 * A stranger: overwrites part of an uncore context when loaded, and puts it back
 * when unloaded. It finds the context without pmuscope's help. Only for the lab.
 */
#include <linux/module.h>
#include <linux/perf_event.h>

static unsigned int type, cpu, size;
static unsigned long root, value;
static int offset;

module_param(type, uint, 0);
MODULE_PARM_DESC(type, "the PMU");
module_param(cpu, uint, 0);
module_param(root, ulong, 0);
MODULE_PARM_DESC(root, "the address of the classic driver's per-CPU pointer, or 0");
module_param(offset, int, 0);
MODULE_PARM_DESC(offset, "within the context; -1 for the CPU's pointer to it");
module_param(size, uint, 0);
module_param(value, ulong, 0);

static void *victim;
static unsigned long saved;

static noinline void scribble_over(unsigned long junk)
{
	if (size == sizeof(int))
		WRITE_ONCE(*(int *)victim, junk);
	else
		WRITE_ONCE(*(unsigned long *)victim, junk);
}

/* In the rewritten driver, the per-CPU pointer follows the struct pmu. */
static int find_root(void)
{
	struct perf_event_attr attr = { .type = type, .size = sizeof(attr), .disabled = 1 };
	struct perf_event *event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event);
	root = (unsigned long)(event->pmu + 1);
	return perf_event_release_kernel(event);
}

static int __init scribble_init(void)
{
	int err = root ? 0 : find_root();

	if (err)
		return err;
	victim = (void *)(*(unsigned long *)root + per_cpu_offset(cpu));
	if (offset >= 0)
		victim = *(char **)victim + offset;
	saved = size == sizeof(int) ? *(int *)victim : *(unsigned long *)victim;
	scribble_over(value);
	return 0;
}

static void __exit scribble_exit(void)
{
	scribble_over(saved);
}

module_init(scribble_init);
module_exit(scribble_exit);
MODULE_DESCRIPTION("Overwrites an AMD uncore context, for pmuscope's tests");
MODULE_LICENSE("GPL");
