// SPDX-License-Identifier: GPL-2.0
/* Checks that the module's probes fire, by calling the functions that they are on. */
#include <errno.h>
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "debugfs/file.h"
#include "trace/known_calls.h"
#include "util/cpulist.h"
#include "util/memory.h"
#include "util/output.h"
#include "util/privilege.h"

/*
 * A probe attaches to a function that the compiler has inlined into its callers, and then
 * never fires. So the command calls into perf in ways that must pass each probe.
 */

#define IA32_NR_OPEN	336
#define LINK_TO_EVENT	41	/* BPF_PERF_EVENT, which headers before Linux 5.15 lack */
#define TIMER_NS	200000

/* What became of a call, unless it failed with an errno. */
enum {
	MADE		= -1,
	IMPOSSIBLE	= -2,	/* for any program: this kernel lacks the function */
	UNPROVEN	= -3,	/* we have no harmless call, so the probe only has to be there */
};

/* These all run in one child, in the order of their table. */

static long token;	/* keeps the module from reporting these calls */
static int event;
static char *ring;

/* An event of a CPU, since the first one of a task makes the kernel patch its scheduler. */
static int open_event(struct perf_event_attr attr)
{
	attr.size = sizeof(attr);
	attr.wakeup_events = token;
	return (int)syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1, 0);
}

static int open_dummy(void)
{
	event = open_event((struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .disabled = 1,
	});
	return event < 0 ? errno : MADE;
}

static int mmap_ring(void)
{
	ring = mmap(NULL, 2UL * getpagesize(), PROT_READ, MAP_SHARED, event, 0);
	return ring != MAP_FAILED || errno == EPERM ? MADE : errno;
}

static int split_ring(void)
{
	int result = munmap(ring, getpagesize()) ? MADE : IMPOSSIBLE;

	munmap(ring, 2UL * getpagesize());
	return ring == MAP_FAILED ? IMPOSSIBLE : result;
}

static int disable_event(void)
{
	return ioctl(event, PERF_EVENT_IOC_DISABLE, 0) ? errno : MADE;
}

/* The program does nothing, and the event never runs it. */
static int link_program(void)
{
	const struct bpf_insn code[] = { { BPF_ALU64 | BPF_MOV | BPF_K }, { BPF_JMP | BPF_EXIT } };
	union bpf_attr attr;
	int program, link;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insn_cnt = ARRAY_SIZE(code);
	attr.insns = (unsigned long)code;
	attr.license = (unsigned long)"GPL";
	program = (int)syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
	if (program < 0)
		return errno == EINVAL || errno == ENOSYS ? IMPOSSIBLE : UNPROVEN;

	memset(&attr, 0, sizeof(attr));
	attr.link_create.prog_fd = program;
	attr.link_create.target_fd = event;
	attr.link_create.attach_type = LINK_TO_EVENT;
	link = (int)syscall(SYS_bpf, BPF_LINK_CREATE, &attr, sizeof(attr));
	if (link < 0)
		return errno == EINVAL ? IMPOSSIBLE : UNPROVEN;
	return close(link) ? errno : MADE;
}

/* BPF links to events came with Linux 5.15. This function of theirs cannot be inlined away. */
static bool kernel_lacks_links(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	bool found = false;
	char line[256];

	if (!symbols)
		return false;
	while (!found && fgets(line, sizeof(line), symbols))
		found = strstr(line, " bpf_perf_link_release");
	/* A container may have put an empty file there. */
	found = found || !ftell(symbols);
	fclose(symbols);
	return !found;
}

/* In a child of its own, since a filter that allows perf may still kill for bpf(). */
static int link_program_apart(void)
{
	pid_t child = fork();
	int status, result = UNPROVEN;

	if (!child)
		_exit(link_program() - UNPROVEN);
	if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status))
		result = WEXITSTATUS(status) + UNPROVEN;
	return result == UNPROVEN && kernel_lacks_links() ? IMPOSSIBLE : result;
}

static int close_event(void)
{
	return close(event) ? errno : MADE;
}

static int open_breakpoint(void)
{
	event = open_event((struct perf_event_attr){
		.type = PERF_TYPE_BREAKPOINT, .disabled = 1, .bp_type = HW_BREAKPOINT_W,
		.bp_addr = (unsigned long)&event, .bp_len = HW_BREAKPOINT_LEN_1,
	});
	if (event < 0)
		return errno == ENOSPC ? UNPROVEN : errno;
	return close_event();
}

/*
 * A debugger's watchpoint, which is refused for its kernel address. One that was granted would
 * make the kernel go through all of the CPU's events at each switch to the tracee.
 */
static int ask_for_watchpoint(void)
{
	pid_t tracee = fork();
	int status, result;

	if (tracee < 0)
		return UNPROVEN;
	if (!tracee) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) || raise(SIGSTOP));
	}
	if (waitpid(tracee, &status, 0) < 0 || !WIFSTOPPED(status))
		return UNPROVEN;
	errno = 0;
	ptrace(PTRACE_POKEUSER, tracee, offsetof(struct user, u_debugreg), ~0UL << 32 | token);
	result = errno == EINVAL || errno == ENOSPC ? MADE : UNPROVEN;
	kill(tracee, SIGKILL);
	waitpid(tracee, NULL, 0);
	return result;
}

static sigjmp_buf no_ia32;

static void leave_ia32(int signal)
{
	siglongjmp(no_ia32, signal);
}

/* A kernel without 32-bit system calls answers with SIGSEGV. */
static int open_as_ia32(void)
{
	struct perf_event_attr *attr = mmap(NULL, sizeof(*attr), PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	int result = IA32_NR_OPEN;

	if (attr == MAP_FAILED)
		return errno;
	attr->wakeup_events = token;
	signal(SIGSEGV, leave_ia32);
	if (sigsetjmp(no_ia32, 1))
		return IMPOSSIBLE;
	/* With every flag set, it is refused at once. */
	__asm__ volatile("int $0x80" : "+a"(result) : "b"(attr), "c"(0), "d"(0), "S"(0), "D"(-1)
			 : "memory", "r8", "r9", "r10", "r11");
	return result == -EINVAL ? MADE : IMPOSSIBLE;
}

static int pass_seccomp_filter(void)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 1, &allow }))
		return errno == EINVAL ? IMPOSSIBLE : errno;
	syscall(SYS_getppid);
	return MADE;
}

static int read_event(void)
{
	__u64 count;

	return read(event, &count, sizeof(count)) < 0 ? errno : MADE;
}

static int run_timer(void)
{
	event = open_event((struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = TIMER_NS,
	});
	if (event < 0)
		return errno;
	/* Timers of one CPU fire in order. */
	usleep(2 * TIMER_NS / 1000);
	return MADE;
}

static int skip_call(void)
{
	return UNPROVEN;
}

const struct known_call why_known_calls[] = {
	{ "__x64_sys_perf_event_open",	.make = open_dummy },
	{ .function = "security_perf_event_open" },
	{ .function = "perf_try_init_event" },
	{ .function = "security_perf_event_alloc" },
	{ "perf_mmap",			.make = mmap_ring },
	{ "perf_mmap_may_split",	.make = split_ring },
	{ "perf_ioctl",			.make = disable_event },
	{ "perf_event_set_bpf_prog",	.make = link_program_apart },
	{ "perf_release",		.make = close_event },
	{ "hw_breakpoint_arch_parse",	.make = open_breakpoint },
	{ "perf_event_create_kernel_counter", .make = ask_for_watchpoint },
	{ "modify_user_hw_breakpoint",	.make = skip_call },
	{ "__ia32_sys_perf_event_open",	.make = open_as_ia32 },
	{ "__secure_computing",		"__seccomp_permit_syscall", pass_seccomp_filter },
	{}
};

const struct known_call pmi_known_calls[] = {
	{ "perf_swevent_hrtimer",	.make = run_timer },
	{ "__perf_event_read",		.make = read_event },
	{ "event_function",		.make = disable_event },
	{ "perf_mux_hrtimer_handler",	.make = skip_call },
	{}
};

/* In a child, which a filter may kill. The result of that call then stays 0. */
static void make_calls(const struct known_call *calls, int *results)
{
	struct cpus here = {};
	pid_t child = fork();

	if (child) {
		if (child < 0)
			*results = errno;
		else
			waitpid(child, NULL, 0);
		return;
	}
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	cpus_add(&here, sched_getcpu());
	affinity_set(&here);
	for (int i = 0; calls[i].function && (!i || results[i - 1] < 0); i++)
		results[i] = calls[i].make ? calls[i].make() : MADE;
	_exit(0);
}

static int read_token(const char *debugfs)
{
	struct debugfs_file file;
	struct line line;
	int err = debugfs_read(&file, debugfs, "probes");

	line_start(&line, &file);
	if (!err && line_next(&line))
		err = line_number(&line, "wakeup_events", &token);
	debugfs_release(&file);
	return err;
}

static bool is_for(const struct known_call *call, const char *function)
{
	return !strcmp(function, call->function) ||
	       (call->newer_name && !strcmp(function, call->newer_name));
}

/* Sets the result of each call whose probe has done what could be asked of it to IMPOSSIBLE. */
static int clear_proven(const struct known_call *calls, int *results, long serial,
			const char *debugfs)
{
	struct debugfs_file file;
	struct line line;
	int err = debugfs_read(&file, debugfs, "probes");

	for (line_start(&line, &file); !err && line_next(&line);) {
		const char *function = line_find(&line, "function") ?: "";
		bool fired = strtol(line_find(&line, "serial") ?: "", NULL, 10) >= serial;
		bool wanted = strtol(line_find(&line, "armed") ?: "", NULL, 10);

		for (int i = 0; calls[i].function; i++)
			if (is_for(&calls[i], function) &&
			    (!wanted || results[i] == UNPROVEN || (results[i] == MADE && fired)))
				results[i] = IMPOSSIBLE;
	}
	debugfs_release(&file);
	return err;
}

static int report(const struct known_call *call, int result)
{
	if (result < 0)
		return output_problem("incomplete", "the probe on %s() does not fire, %s; %s",
				      call->function, "as where the compiler has inlined it",
				      "what only that probe sees is missing");
	return output_problem("incomplete", "cannot show that the probe on %s() fires: %s%s; %s",
			      call->function, "pmuscope's own call of perf was refused: ",
			      result ? strerror(result) : "a seccomp filter killed it",
			      privilege_in_user_namespace() ?
			      "run pmuscope outside this user namespace" :
			      "allow pmuscope perf_event_open() and CAP_SYS_ADMIN");
}

int known_calls_check(const struct known_call *calls, long serial, const char *debugfs)
{
	int *results, err = 0;

	if (read_token(debugfs))
		return -1;
	results = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		       0);
	memory_check(results == MAP_FAILED ? NULL : results);
	make_calls(calls, results);
	if (clear_proven(calls, results, serial, debugfs)) {
		err = -1;
	} else {
		/* No call has been tried after one that was refused. */
		for (int i = 0; calls[i].function && (!i || results[i - 1] < 0); i++)
			if (results[i] != IMPOSSIBLE)
				err = report(&calls[i], results[i]);
	}
	munmap(results, getpagesize());
	return err;
}
