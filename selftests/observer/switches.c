// SPDX-License-Identifier: GPL-2.0
/* A run that something has kept from seeing says so, and switching ftrace off harms nothing. */
#include <linux/seccomp.h>
#include <sys/mount.h>

#include "harness.h"
#include "refusals.h"
#include "session.h"

#define FTRACE		SYSCTL("ftrace_enabled")
#define KPROBES		DEBUGFS "/kprobes/enabled"
#define TAINT_WARN	0x200

FIXTURE_WITH_UNDO(blinded) {
};

FIXTURE_VARIANT(blinded) {
	const char *subcommand;
	const char *file;	/* of the run's instance, unless it is a whole path */
	const char *off, *words;
	bool briefly;
};

FIXTURE_VARIANT_ADD(blinded, why_without_kprobes) { "why", KPROBES, "0", "kprobes" };
FIXTURE_VARIANT_ADD(blinded, watch_without_ftrace) { "watch", FTRACE, "0", "ftrace" };
FIXTURE_VARIANT_ADD(blinded, pmi_stopped) { "pmi", "tracing_on", "0", "trace-cmd stop" };
FIXTURE_VARIANT_ADD(blinded, why_paused) { "why", "tracing_on", "0", "'tracing_on'", true };
FIXTURE_VARIANT_ADD(blinded, why_with_ftrace_paused) { "why", FTRACE, "0", "ftrace", true };
FIXTURE_VARIANT_ADD(blinded, watch_reset) { "watch", "events/enable", "0", "trace-cmd reset" };
FIXTURE_VARIANT_ADD(blinded, why_filtered) {
	"why", "events/pmuscope/perf_request/filter", "pid == 0", "'filter'"
};

FIXTURE_SETUP(blinded)
{
	NEED_MODULE();
	NEED_LAB();
	change_text(SYSCTL("nmi_watchdog"), "0");
}

/* The newest kernels refuse to switch ftrace off, and a run must then be complete. */
static bool can_switch_off(const char *file)
{
	int err = strcmp(file, FTRACE) ? 0 : try_write(file, "0") ?: try_write(file, "1");

	if (err && err != EOPNOTSUPP)
		fail("cannot write to %s: %s", file, strerror(err));
	return !err;
}

/* The run is held meanwhile, so that it has no ping under way during a short gap. */
TEST_F(blinded, ends_with_a_problem_that_names_the_cause)
{
	bool blinded = can_switch_off(variant->file);
	struct session run = start_live("", variant->subcommand, "");
	const char *file = variant->file;
	json_object *problems;

	if (*file == '/')
		undo_add(undo_by_writing, file, "1");
	else
		file = format(TRACEFS "/instances/pmuscope-%d.0/%s", run.pid, file);
	kill(run.pid, SIGSTOP);
	ASSERT_EQ(run.pid, waitpid(run.pid, NULL, WUNTRACED));
	if (blinded)
		write_text(file, variant->off);
	if (blinded && variant->briefly)
		write_text(file, "1");
	kill(run.pid, SIGTERM);
	kill(run.pid, SIGCONT);

	problems = with(finish_why(&run), "type", "problem");
	ASSERT_EQ(blinded, count_of(problems));
	if (!blinded)
		return;
	EXPECT_TRUE(says(only(problems), "detail", variant->words));
	if (!strstr(scope_file("violations"), "violation "))
		EXPECT_EQ(2, run.status);
}

FIXTURE_WITH_UNDO(misses) {
};

FIXTURE_SETUP(misses)
{
	NEED_MODULE();
	NEED_LAB();
}

/* No test can make an NMI arrive inside a probe, so a copy of the status stands in. */
TEST_F(misses, make_only_their_own_part_incomplete)
{
	static const char * const parts[] = { "pmi", "why" };
	const char *status = DEBUGFS "/pmuscope/status", *copy = "/tmp/status";
	int result;

	run(&result, "cat %s >%s", status, copy);
	hide(status);
	ASSERT_EQ(0, mount(copy, status, "", MS_BIND, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		struct session why = start_why("", "-a");

		run(&result, "t=$(sed '/^%s:/s/missed=/&1/' %s); echo \"$t\" >%s", parts[i], copy,
		    copy);
		EXPECT_EQ(i, count_of(with(stop_why(&why), "type", "problem")));
	}
}

FIXTURE_WITH_UNDO(filter) {
};

FIXTURE_SETUP(filter)
{
	NEED_MODULE();
	load_pmuscope("");
}

/* As under systemd's SystemCallFilter=, which kills for a call that it denies. */
TEST_F(filter, that_kills_for_bpf_and_ptrace_leaves_a_run_complete)
{
	int status;

	forbid_call(SYS_bpf, SECCOMP_RET_KILL_PROCESS);
	forbid_call(SYS_ptrace, SECCOMP_RET_KILL_PROCESS);
	EXPECT_STREQ("pmuscope saw no refusal and no stalled event.",
		     run(&status, "pmuscope why -- true 2>&1"));
}

/* As in a container, whose default filter answers with an errno. */
TEST_F(filter, that_refuses_bpf_and_ptrace_leaves_a_run_complete)
{
	int status;

	forbid_call(SYS_bpf, SECCOMP_RET_ERRNO | EPERM);
	forbid_call(SYS_ptrace, SECCOMP_RET_ERRNO | EPERM);
	EXPECT_STREQ("pmuscope saw no refusal and no stalled event.",
		     run(&status, "pmuscope why -- true 2>&1"));
}

FIXTURE_WITH_UNDO(ftrace) {
};

FIXTURE_SETUP(ftrace)
{
	NEED_MODULE();
	NEED_LAB();
}

/* ftrace checks its flags when its last user goes, which is at an rmmod of pmuscope. */
TEST_F_TIMEOUT(ftrace, probes_can_come_and_go_while_it_is_off, 120)
{
	char *output;
	bool is_off;
	int status;

	undo_add(undo_by_writing, FTRACE, "1");
	is_off = can_switch_off(FTRACE);
	if (is_off)
		write_text(FTRACE, "0");
	output = run(&status, "pmuscope why -- true 2>&1");
	EXPECT_EQ(is_off, !!strstr(output, "ftrace is switched off"));
	EXPECT_EQ(is_off, !strstr(output, "saw no refusal"));
	load_pmuscope("");
	write_text(FTRACE, "1");
	load_pmuscope("");

	EXPECT_EQ(0, read_number(SYSCTL("tainted")) & TAINT_WARN);
	EXPECT_STREQ("pmuscope saw no refusal and no stalled event.",
		     run(&status, "pmuscope why -- true 2>&1"));
}

TEST_MAIN_WITH_MODULE
