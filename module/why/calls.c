// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/hash.h>
#include <linux/uaccess.h>
#include <asm/unistd.h>

#include "kernel/ping.h"
#include "why/calls.h"
#include "why/closing.h"
#include "why/gather.h"
#include "why/report.h"

#define MAX_ACTIVE	256
#define TABLE_BITS	10
#define WINDOW		8
#define IA32_NR_PTRACE	26
#define IA32_NR_OPEN	336
#define IA32_NR_BPF	357

/* One perf_event_open() under way. It lives in its return probe's instance. */
struct open {
	const struct task_struct *task;
	struct open **slot;
	const void __user *attr;
	unsigned long flags;
	int pid, cpu, group_fd;
	u32 size;		/* which an E2BIG overwrites */

	enum pms_stage stage;
	int lsm_calls, lsm_open_err, lsm_alloc_err;
	bool arch_parsed, arch_refused, is_breakpoint;
	struct pms_open_facts seen;
};

/* The arguments of any other probed function. */
struct frame {
	struct open *open;
	unsigned long args[3];
};

/* Lets the probes further in find their task's call. Only that task fills or clears a slot. */
static struct open *opens[BIT(TABLE_BITS) + WINDOW];
static atomic_long_t unplaced;

/*
 * A compiler can inline a function and still keep its symbol, so that its probe never fires.
 * An open that succeeds must have passed each stage, and so shows whether that is so.
 */
static bool stage_bypassed, arch_bypassed;

static struct open **window(void)
{
	return &opens[hash_ptr(current, TABLE_BITS)];
}

/* Instances stay allocated while the probes are there, so another task's can be read. */
static struct open *current_open(void)
{
	struct open **slot = window();
	int i;

	for (i = 0; i < WINDOW; i++) {
		struct open *open = READ_ONCE(slot[i]);

		if (open && READ_ONCE(open->task) == current)
			return open;
	}
	return NULL;
}

static int begin_open(struct open *open)
{
	const struct pms_attr __user *attr = open->attr;
	int i;

	open->task = current;
	open->stage = PMS_EARLY;
	/* If the page is not yet there, this is read again afterwards. */
	pagefault_disable();
	get_user(open->size, &attr->size);
	pagefault_enable();
	for (i = 0, open->slot = window(); i < WINDOW; i++, open->slot++)
		if (!cmpxchg(open->slot, NULL, open))
			return 0;
	atomic_long_inc(&unplaced);
	return 1;
}

static struct open *take_arguments(struct kretprobe_instance *ri, const struct pt_regs *user)
{
	struct open *open = (void *)ri->data;

	if (in_ia32_syscall())
		*open = (struct open){ .attr = u64_to_user_ptr((u64)(u32)user->bx), .pid = user->cx,
				       .cpu = user->dx, .group_fd = user->si,
				       .flags = (u32)user->di };
	else
		*open = (struct open){ .attr = (void __user *)user->di, .pid = user->si,
				       .cpu = user->dx, .group_fd = user->r10, .flags = user->r8 };
	return open;
}

static int enter_open(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	return begin_open(take_arguments(ri, (void *)regs_get_kernel_argument(regs, 0)));
}

/* The probes that use it run in tasks with preemption off, and do not nest. */
static DEFINE_PER_CPU(struct pms_request, requests);

/* The whole of it goes into the trace, so its padding is cleared too. */
static struct pms_request *new_request(enum pms_stage stage, int err)
{
	struct pms_request *request = this_cpu_ptr(&requests);

	memset(request, 0, sizeof(*request));
	request->stage = stage;
	request->err = err;
	return request;
}

static void explain_open(struct open *open, int err)
{
	struct pms_request *request = new_request(open->stage, err);

	request->size = open->size;
	request->pid = open->pid;
	request->cpu = open->cpu;
	request->group_fd = open->group_fd;
	request->flags = open->flags;
	request->lsm_calls = open->lsm_calls;
	request->lsm_open_err = open->lsm_open_err;
	request->lsm_alloc_err = open->lsm_alloc_err;
	request->arch_refused = open->arch_refused;
	request->incomplete = open->stage != PMS_SECCOMP &&
			      (READ_ONCE(stage_bypassed) ||
			       (open->is_breakpoint && READ_ONCE(arch_bypassed)));
	pms_gather_open(request, open->attr, &open->seen);
	pms_report_refusal(request);
}

static int result_of(struct pt_regs *regs)
{
	return (int)regs_return_value(regs);
}

static void set_flag(bool *flag, bool value)
{
	if (READ_ONCE(*flag) != value)
		WRITE_ONCE(*flag, value);
}

static void check_stages(const struct open *open)
{
	/* A call that overlaps the disarming misses some probes too. */
	if (!READ_ONCE(pms_why_probes.users))
		return;
	set_flag(&stage_bypassed,
		 !open->lsm_calls || !open->seen.happened || open->stage != PMS_FINAL);
	if (open->is_breakpoint)
		set_flag(&arch_bypassed, !open->arch_parsed);
}

static noinline void report_success(const struct open *open, int fd)
{
	struct pms_attr attr = {};

	pms_gather_attr(&attr, open->attr, open->size);
	pms_report_opened(fd, &attr, open->pid, open->cpu);
}

static int leave_open(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct open *open = (void *)ri->data;

	WRITE_ONCE(*open->slot, NULL);
	if (result_of(regs) < 0) {
		explain_open(open, -result_of(regs));
	} else {
		check_stages(open);
		report_success(open, result_of(regs));
	}
	return 0;
}

static bool is_in_call(int number, int ia32_number)
{
	int nr = current_pt_regs()->orig_ax;

	return in_ia32_syscall() ? nr == ia32_number : (nr & ~__X32_SYSCALL_BIT) == number;
}

/* Each system call of a task with a filter comes here, so all others are let go at once. */
static bool is_in_open(void)
{
	return is_in_call(__NR_perf_event_open, IA32_NR_OPEN);
}

/* On some kernels the ioctl shares its function with links. */
static bool is_in_bpf(void)
{
	return is_in_call(__NR_bpf, IA32_NR_BPF);
}

/* The kernel also makes and moves events of its own. */
static bool is_in_ptrace(void)
{
	return !(current->flags & PF_KTHREAD) && is_in_call(__NR_ptrace, IA32_NR_PTRACE);
}

static int enter_seccomp(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	take_arguments(ri, current_pt_regs())->stage = PMS_SECCOMP;
	return 0;
}

static void explain_skipped(struct kretprobe_instance *ri)
{
	const struct pt_regs *user = current_pt_regs();
	int result = user->ax;

	/* Before it sends SIGSYS, seccomp puts the call's number back where the result goes. */
	if (user->ax == user->orig_ax)
		explain_open((void *)ri->data, 0);
	else if (result < 0 && result != -ERESTARTSYS)
		explain_open((void *)ri->data, -result);
}

static int leave_seccomp(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	if (result_of(regs))
		explain_skipped(ri);
	return 0;
}

/* Newer kernels have renamed the function, and have it return true where it returned 0. */
static int leave_permit(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	if (!(u8)result_of(regs))
		explain_skipped(ri);
	return 0;
}

static struct frame *frame_of(struct kretprobe_instance *ri)
{
	return (void *)ri->data;
}

static int enter(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(frame_of(ri)->args); i++)
		frame_of(ri)->args[i] = regs_get_kernel_argument(regs, i);
	return 0;
}

/* These functions also serve fork, ptrace and the kernel's own counters. */
static int enter_within_open(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	frame_of(ri)->open = current_open();
	return !frame_of(ri)->open || enter(ri, regs);
}

static int leave_lsm_open(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	frame_of(ri)->open->lsm_calls++;
	frame_of(ri)->open->lsm_open_err = -result_of(regs);
	return 0;
}

/* The last step of perf_event_alloc(), which is often split or inlined itself. */
static int leave_lsm_alloc(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct open *open = frame_of(ri)->open;

	open->lsm_alloc_err = -result_of(regs);
	if (!open->lsm_alloc_err)
		open->stage = PMS_FINAL;
	return 0;
}

static bool is_meant(const struct pmu *pmu, const struct perf_event *event)
{
	bool generic = event->attr.type == PERF_TYPE_HARDWARE ||
		       event->attr.type == PERF_TYPE_HW_CACHE;

	/* A hybrid CPU has a PMU for each kind of core: cpu_core, cpu_atom. */
	if (generic)
		return pmu->name && strstarts(pmu->name, "cpu") && strcmp(pmu->name, "cpu_clock");
	return pmu->name && pmu->type == event->attr.type;
}

/* perf may offer an event to each PMU in turn, and ENOENT then means "not mine". */
static int leave_try_init(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	const struct pmu *pmu = (void *)frame_of(ri)->args[0];
	const struct perf_event *event = (void *)frame_of(ri)->args[1];
	struct open *open = frame_of(ri)->open;

	open->stage = result_of(regs) ? PMS_INIT : PMS_LATE;
	open->is_breakpoint = event->attr.type == PERF_TYPE_BREAKPOINT;
	if (result_of(regs) != -ENOENT || is_meant(pmu, event))
		pms_note_event(&open->seen, event, pmu);
	return 0;
}

static int leave_breakpoint(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	frame_of(ri)->open->arch_parsed = true;
	frame_of(ri)->open->arch_refused = result_of(regs);
	return 0;
}

static void explain_mapping(enum pms_stage stage, int err, const struct file *file,
			    const struct vm_area_struct *vma)
{
	struct pms_request *request = new_request(stage, err);

	pms_gather_mmap(request, file->private_data, vma);
	pms_report_refusal(request);
}

static int leave_mmap(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	if (result_of(regs) < 0)
		explain_mapping(PMS_MMAP, -result_of(regs), (void *)frame_of(ri)->args[0],
				(void *)frame_of(ri)->args[1]);
	return 0;
}

static int leave_split(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	const struct vm_area_struct *vma = (void *)frame_of(ri)->args[0];

	if (result_of(regs) < 0 && pms_gather_event_of(vma->vm_file))
		explain_mapping(PMS_SPLIT, -result_of(regs), vma->vm_file, vma);
	return 0;
}

static void explain_ioctl(const struct frame *frame, int err)
{
	const struct file *file = (void *)frame->args[0];
	struct pms_request *request = new_request(PMS_IOCTL, err);

	request->command = (u32)frame->args[1];
	request->value = frame->args[2];
	pms_gather_ioctl(request, file->private_data);
	pms_report_refusal(request);
}

static int leave_ioctl(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	if (result_of(regs) < 0)
		explain_ioctl(frame_of(ri), -result_of(regs));
	return 0;
}

static void explain_link(struct perf_event *event, int err)
{
	struct pms_request *request = new_request(PMS_IOCTL, err);

	request->door = PMS_BY_LINK;
	request->command = PERF_EVENT_IOC_SET_BPF;
	pms_gather_ioctl(request, event);
	pms_report_refusal(request);
}

static int leave_link(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	if (result_of(regs) < 0)
		explain_link((void *)frame_of(ri)->args[0], -result_of(regs));
	return 0;
}

/* ptrace has no kernel addresses to offer, so each EINVAL is one that the attr shows. */
static void explain_watchpoint(unsigned long attr, const struct task_struct *task, int err)
{
	struct pms_request *request = new_request(PMS_INIT, err);

	/* ptrace cannot set wakeup_events, so a known call has its mark in the address. */
	if (((const struct perf_event_attr *)attr)->bp_addr == (~0UL << 32 | pms_known_call))
		return;
	request->door = PMS_BY_PTRACE;
	request->cpu = -1;
	request->group_fd = -1;
	pms_gather_watchpoint(request, (void *)attr, task);
	pms_report_refusal(request);
}

static int leave_new_watchpoint(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	const struct frame *frame = frame_of(ri);

	if (IS_ERR_VALUE(regs_return_value(regs)))
		explain_watchpoint(frame->args[0], (void *)frame->args[2], -result_of(regs));
	return 0;
}

static int leave_changed_watchpoint(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	const struct perf_event *event = (void *)frame_of(ri)->args[0];

	/* An interrupt may move a breakpoint while its task is in ptrace(). */
	if (result_of(regs) < 0 && in_task() && event->hw.target)
		explain_watchpoint(frame_of(ri)->args[1], event->hw.target, -result_of(regs));
	return 0;
}

static int enter_release(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	const struct file *file = (void *)regs_get_kernel_argument(regs, 1);
	const struct perf_event *event = pms_gather_event_of(file);

	if (event) {
		pms_report_stall(event, pms_closing_stall(event));
		pms_report_closed(event);
	}
	return 1;
}

#define OPEN	sizeof(struct open)
#define FRAME	sizeof(struct frame)

/* Armed in this order and disarmed in reverse, so no call is seen without its stages. */
static const struct pms_probe table[] = {
	{ "security_perf_event_open",	enter_within_open,	leave_lsm_open,		FRAME },
	{ "perf_try_init_event",	enter_within_open,	leave_try_init,		FRAME },
	{ "hw_breakpoint_arch_parse",	enter_within_open,	leave_breakpoint,	FRAME },
	{ "security_perf_event_alloc",	enter_within_open,	leave_lsm_alloc,	FRAME },
	{ "__x64_sys_perf_event_open",	enter_open,		leave_open,		OPEN },
	{ "__ia32_sys_perf_event_open",	enter_open,		leave_open,	OPEN, true },
	{ "__secure_computing",		enter_seccomp,		leave_seccomp,	OPEN, true,
	  .wanted = is_in_open },
	{ "__seccomp_permit_syscall",	enter_seccomp,		leave_permit,	OPEN, true,
	  .wanted = is_in_open },
	{ "perf_mmap",			enter,			leave_mmap,		FRAME },
	{ "perf_mmap_may_split",	enter,			leave_split,	FRAME, true },
	{ "perf_ioctl",			enter,			leave_ioctl,		FRAME },
	{ "perf_event_set_bpf_prog",	enter,			leave_link,	FRAME, true,
	  .wanted = is_in_bpf },
	{ "perf_event_create_kernel_counter", enter,	leave_new_watchpoint,		FRAME,
	  .wanted = is_in_ptrace },
	{ "modify_user_hw_breakpoint",	enter,		leave_changed_watchpoint,	FRAME,
	  .wanted = is_in_ptrace },
	{ "perf_release",		enter_release },
};

struct pms_probes pms_why_probes = { table, ARRAY_SIZE(table), MAX_ACTIVE };

unsigned long pms_calls_missed(void)
{
	return pms_probes_missed(&pms_why_probes) + atomic_long_read(&unplaced) +
	       pms_closing_dropped();
}

int pms_calls_get(void)
{
	return pms_probes_get(&pms_why_probes);
}

void pms_calls_put(void)
{
	pms_probes_put(&pms_why_probes);
}
