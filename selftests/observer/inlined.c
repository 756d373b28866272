// SPDX-License-Identifier: GPL-2.0
/* Each probe is taken away in turn. What is then said must be right, or be marked incomplete. */
#include <linux/hw_breakpoint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "harness.h"
#include "refusals.h"
#include "session.h"

#define DECOY		"/sys/module/decoy/parameters/"
#define TOO_FAST	1000000000
#define SAMPLED_CPU	2
#define SAMPLES		10

static char *functions_with(const char *word)
{
	char *probes = lines_with(scope_file("probes"), "probe "), *functions = "";

	for (char *line; (line = strtok_r(probes, "\n", &probes));)
		if (strstr(line, word))
			functions = format("%s %s", functions, field(line, "function"));
	return functions;
}

/* The functions that the module probes for @subcommand alone. */
static char *probed_for(const char *subcommand)
{
	char *idle = format("%s ", functions_with("armed=1")), *all, *only_then = "";
	struct session run = start_live("", subcommand, "");

	all = functions_with("armed=1");
	stop_why(&run);
	for (char *name; (name = strtok_r(all, " ", &all));)
		if (!strstr(idle, format(" %s ", name)))
			only_then = format("%s %s", only_then, name);
	return only_then;
}

static void load_without(const char *function)
{
	ksft_print_msg("without the probe on %s\n", function);
	rmmod("pmuscope");
	write_text(DECOY "function", function);
	write_text(DECOY "moved", "0");
	insmod(getenv("PMUSCOPE_KO"), "");
	if (read_number(DECOY "moved") != 1)
		fail("the probe on %s was not taken away", function);
}

static int problems_in(json_object *lines)
{
	return count_of(with(lines, "type", "problem"));
}

FIXTURE_WITH_UNDO(inlined) {
};

FIXTURE_SETUP(inlined)
{
	NEED_MODULE();
	NEED_LAB();
	machine();
	change_text(SYSCTL("nmi_watchdog"), "0");
	load_fixture("decoy", "");
	load_pmuscope("");
}

/* One refusal at each stage, and one by the code of x86 for breakpoints. */
static const char * const reasons[] = {
	"frequency-too-high", "cannot-sample", "breakpoint-type-unsupported", "cpu-offline",
	"unknown",
};

static void get_refused(void)
{
	struct perf_event_attr attrs[] = {
		L3(.sample_period = 1),
		{ .type = PERF_TYPE_BREAKPOINT, .bp_type = HW_BREAKPOINT_R, .bp_len = 1 },
	};

	refuse(TOO_FAST);
	for (size_t i = 0; i < ARRAY_SIZE(attrs); i++)
		open_attr(&attrs[i], -1, 0, -1);
	open_event(PERF_TYPE_SOFTWARE, 0, last_cpu(&machine()->cpus), -1);
}

static json_object *explain_refusals(void)
{
	struct session why = start_why("", format("-p %d", getpid()));

	get_refused();
	return stop_why(&why);
}

TEST_F_TIMEOUT(inlined, why_says_so_and_gives_no_wrong_reason, 400)
{
	char *functions = probed_for("why");
	json_object *lines;
	int tried = 0;

	set_online(last_cpu(&machine()->cpus), false);
	lines = explain_refusals();
	EXPECT_EQ(0, problems_in(lines));
	for (size_t i = 0; i + 1 < ARRAY_SIZE(reasons); i++)
		EXPECT_STREQ(reasons[i], text_of(json_object_array_get_idx(lines, i), "reason"));

	for (char *function; (function = strtok_r(functions, " ", &functions)); tried++) {
		int right = 0;

		/* No harmless call passes this one. */
		if (!strcmp(function, "modify_user_hw_breakpoint"))
			continue;
		load_without(function);
		lines = explain_refusals();
		for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
			right += count_of(with(lines, "reason", reasons[i]));
		EXPECT_EQ(count_of(with(lines, "type", "refusal")), right);
		EXPECT_TRUE(says(only(with(lines, "type", "problem")), "detail",
				 strcmp(function, "ping_target") ? "does not fire" : "known call"));
	}
	EXPECT_GE(tried, 10);
}

/*
 * An NMI that lands inside another probe, such as that on read() or close(), passes its own
 * probes unseen. So this waits in user space, and the event stops by itself.
 */
static void take_samples(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE, .sample_period = 5000000, .disabled = 1,
	};
	int event = open_or_fail(attr, 0, -1, -1);
	size_t size = 2 * getpagesize();
	struct perf_event_mmap_page *ring = mmap(NULL, size, PROT_READ, MAP_SHARED, event, 0);

	if (ring == MAP_FAILED)
		fail("cannot map the ring: %m");
	MUST(ioctl(event, PERF_EVENT_IOC_REFRESH, SAMPLES));
	while (__atomic_load_n(&ring->data_head, __ATOMIC_RELAXED) <
	       SAMPLES * sizeof(struct perf_event_header))
		;
	munmap(ring, size);
	close(event);
}

TEST_F_TIMEOUT(inlined, pmi_names_the_samples_or_says_so, 400)
{
	char *functions = probed_for("pmi");

	for (char *function; (function = strtok_r(functions, " ", &functions));) {
		json_object *lines, *row;
		struct session pmi;

		/* No harmless call passes this one. It is called through a pointer. */
		if (!strcmp(function, "perf_mux_hrtimer_handler"))
			continue;
		load_without(function);
		pmi = start_live("taskset -c 0", "pmi", format("-C %d", SAMPLED_CPU));
		move_to_cpu(0, SAMPLED_CPU);
		take_samples();
		lines = stop_why(&pmi);

		row = only(with(with(lines, "type", "source"), "kind", "process"));
		EXPECT_EQ(getpid(), number_of(row, "pid"));
		EXPECT_STREQ("false", text_of(row, "reload"));
		EXPECT_EQ(number_of(only(with(lines, "type", "total")), "nmis"),
			  number_of(row, "count"));
		EXPECT_EQ(0, count_of(with(lines, "kind", "unclaimed")));
		/* Either of the probes for NMIs can stand in for the other. */
		EXPECT_EQ(!strstr("x86_perf_event_set_period perf_event_overflow", function),
			  problems_in(lines));
	}
}

static bool has_each_step(json_object *lines)
{
	static const char * const steps[] = {
		"uncore_event_init", "uncore_counter_assign", "uncore_counter_release",
	};
	bool all = count_of(with(lines, "type", "uncore_ctx_migrate")) &&
		   count_of(with(lines, "type", "uncore_ctx_unshare")) &&
		   count_of(with(lines, "type", "uncore_ctx_share"));
	struct pmus pmus;

	find_pmus(&pmus);
	for_each_pmu(pmu, &pmus)
		for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
			all &= count_of(with(with(lines, "pmu", pmu->name), "type", steps[i])) > 0;
	return all;
}

static json_object *watch_driver(void)
{
	struct session watch = start_live("", "watch", "");
	struct pmus pmus;
	int owner;

	find_pmus(&pmus);
	for_each_pmu(pmu, &pmus) {
		cpu_set_t mask = pmu_cpumask(pmu);

		close(open_pinned(pmu, last_cpu(&mask)));
	}
	owner = driver_owner(pmu_of_unit(&pmus, UNIT_CACHE), last_cpu(&machine()->cpus));
	set_online(owner, false);
	set_online(owner, true);
	return stop_why(&watch);
}

TEST_F_TIMEOUT(inlined, watch_shows_each_step_or_says_so, 400)
{
	char *functions = functions_with("function=amd_uncore_");
	json_object *lines = watch_driver();
	int missing = 0;

	EXPECT_TRUE(has_each_step(lines));
	EXPECT_EQ(0, count_of(with(lines, "cause", "probe-failed")));
	for (char *function; (function = strtok_r(functions, " ", &functions));) {
		load_without(function);
		lines = watch_driver();
		missing += !has_each_step(lines);
		EXPECT_TRUE(has_each_step(lines) || problems_in(lines));
	}
	EXPECT_GE(missing, 5);
}

TEST_HARNESS_MAIN
