// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading pmuscope, also at the worst moment. */
#include <glob.h>
#include <sys/stat.h>

#include "expect.h"
#include "harness.h"
#include "scope.h"

FIXTURE_WITH_UNDO(lifecycle) {
	struct pmus pmus;
};

FIXTURE_SETUP(lifecycle)
{
	NEED_MODULE();
	NEED_PMUS(&self->pmus);
	machine();
	load_pmuscope("");
}

static char *probe_list(void)
{
	return read_text(DEBUGFS "/kprobes/list");
}

TEST_F(lifecycle, status_names_the_layout_of_the_running_driver)
{
	const char *module = exists("/sys/module/amd_uncore/initstate") ? "amd_uncore" : NULL;

	/* The lab's patched driver, where the built-in one has taken the usual name. */
	if (exists("/sys/module/amd_uncore_lab/initstate"))
		module = "amd_uncore_lab";
	EXPECT_STREQ(format("uncore: attached layout=%s driver=%s missed=0 dropped=0\n",
			    expected_layout(module), module ?: "built-in"),
		     lines_with(scope_file("status"), "uncore: "));
}

TEST_F(lifecycle, only_root_reads_the_files_and_nobody_writes_them)
{
	struct stat st;
	glob_t files;

	ASSERT_EQ(0, glob(DEBUGFS "/pmuscope/*", 0, NULL, &files));
	for (size_t i = 0; i < files.gl_pathc; i++) {
		ASSERT_EQ(0, stat(files.gl_pathv[i], &st));
		EXPECT_EQ(0400, st.st_mode & 07777);
	}
}

TEST_F(lifecycle, only_the_four_hotplug_steps_are_probed_when_idle)
{
	char *instance = new_instance();
	int idle = armed_kprobes(" ");

	write_text(format("%s/tracing_on", instance), "0");
	write_text(format("%s/events/pmuscope/enable", instance), "1");
	EXPECT_GT(armed_kprobes(" "), idle);
	remove_instance(instance);
	EXPECT_EQ(idle, armed_kprobes(" "));

	rmmod("pmuscope");
	EXPECT_EQ(idle - 4, armed_kprobes(" "));
}

TEST_F(lifecycle, an_ordinary_user_cannot_arm_probes_through_perf)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = read_number(TRACEFS "/events/pmuscope/uncore_event_init/id"),
		.exclude_kernel = 1,
	};

	NEED_DISRUPTIVE();
	change_text(PARANOID_FILE, "2");
	EXPECT_EQ(0, close(open_attr(&attr, 0, -1, -1)));
	ASSERT_EQ(0, setuid(NOBODY));
	EXPECT_EQ(-EPERM, open_attr(&attr, 0, -1, -1));
}

TEST_F(lifecycle, unloading_with_every_tracepoint_enabled_leaves_nothing)
{
	char *recording = new_instance(), *paused = new_instance(), *before;

	rmmod("pmuscope");
	before = probe_list();
	load_pmuscope("dyndbg=+p");
	write_text(format("%s/tracing_on", paused), "0");
	write_text(format("%s/events/pmuscope/enable", paused), "1");
	write_text(format("%s/events/pmuscope/enable", recording), "1");
	rmmod("pmuscope");

	write_text(format("%s/tracing_on", paused), "1");
	EXPECT_STREQ(before, probe_list());
	EXPECT_FALSE(exists(DEBUGFS "/pmuscope"));
	EXPECT_FALSE(exists(TRACEFS "/events/pmuscope"));
}

static void plug_until_killed(int cpu)
{
	char *path = format(CPU_DIR "/cpu%d/online", cpu);

	for (int online = 0; !try_write(path, online ? "1" : "0"); online = !online)
		;
	_exit(EXIT_FAILURE);
}

TEST_F_TIMEOUT(lifecycle, loading_and_unloading_during_hotplug_is_clean, 300)
{
	int cpu = last_cpu(&machine()->cpus), status;
	pid_t plugger;

	NEED_DISRUPTIVE();
	set_online(cpu, true);
	plugger = fork();
	ASSERT_GE(plugger, 0);
	if (!plugger)
		plug_until_killed(cpu);

	for (int i = 0; i < 3; i++) {
		write_text(TRACEFS "/events/pmuscope/enable", "1");
		scope_file("uncore");
		rmmod("pmuscope");
		load_pmuscope("");
	}
	kill(plugger, SIGKILL);
	ASSERT_EQ(plugger, waitpid(plugger, &status, 0));
	EXPECT_TRUE(WIFSIGNALED(status));

	set_online(cpu, true);
	EXPECT_STREQ(expected_states(look_at_driver()),
		     states_in(trace_events("uncore_ctx_state")));
}

TEST_F(lifecycle, a_cpu_that_was_offline_at_load_is_placed_when_it_comes)
{
	int cpu = last_cpu(&machine()->cpus);

	NEED_DISRUPTIVE();
	rmmod("pmuscope");
	set_online(cpu, false);
	set_online(cpu - 1, false);
	load_pmuscope("");
	EXPECT_STREQ(expected_contexts(look_at_driver()), reported_contexts());
	set_online(cpu - 1, true);
	set_online(cpu, true);
	EXPECT_STREQ(expected_contexts(look_at_driver()), reported_contexts());
}

TEST_F(lifecycle, a_step_that_the_probes_did_not_see_is_counted)
{
	int cpu = last_cpu(&machine()->cpus);

	NEED_DISRUPTIVE();
	change_text(DEBUGFS "/kprobes/enabled", "0");
	set_online(cpu, false);
	EXPECT_EQ(1, number_field(scope_file("status"), "missed"));
	set_online(cpu, true);
	EXPECT_EQ(2, number_field(scope_file("status"), "missed"));
}

TEST_F(lifecycle, without_btf_the_module_loads_and_says_so)
{
	char *history;
	int status;

	rmmod("pmuscope");
	hide("/sys/kernel/btf");
	load_pmuscope("");
	EXPECT_STREQ("btf-missing", field(scope_file("status"), "cause"));
	EXPECT_STREQ("", scope_file("uncore"));
	EXPECT_NE(NULL, strstr(run(&status, "pmuscope map 2>&1"), "CONFIG_DEBUG_INFO_BTF"));
	EXPECT_EQ(2, status);

	/* No rule has been checked, so the history covers no time. */
	history = scope_file("history");
	EXPECT_STREQ(field(history, "now"), field(history, "since"));
}

TEST_HARNESS_MAIN
