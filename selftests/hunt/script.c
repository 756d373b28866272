// SPDX-License-Identifier: GPL-2.0
#include <sys/utsname.h>

#include "counts.h"
#include "driver.h"
#include "energy.h"
#include "perform.h"
#include "registers.h"
#include "scope.h"
#include "script.h"

#define WIDTH	76

static const char state_function[] =
"state() { # the number of a hotplug state\n"
"\twhile read -r n name; do\n"
"\t\t[ \"$name\" != \"$1\" ] || echo \"${n%:}\"\n"
"\tdone <$cpu/hotplug/states\n"
"}\n";

static const char owners_function[] =
"owners() { # how many of the CPUs $2 the cpumasks of the PMUs $1 have\n"
"\tfor r in $(cat /sys/bus/event_source/devices/$1/cpumask | tr , ' '); do\n"
"\t\tfor n in $(seq \"${r%-*}\" \"${r#*-}\"); do\n"
"\t\t\tcase \" $2 \" in *\" $n \"*) echo ;; esac\n"
"\t\tdone\n"
"\tdone 2>/dev/null | wc -l\n"
"}\n";

static const char expect_function[] =
"expect() { # event $1 counts $2 in a microsecond, over $3 ns or its own time\n"
"\tstatus=2\n"
"\twhile IFS=, read -r count _ event ns _; do\n"
"\t\t[ \"$event\" = \"$1\" ] || continue\n"
"\t\tright=$((${3:-$ns} / 1000 * $2)) status=0\n"
"\t\techo \"$1 counted $count, where about $right is right\"\n"
"\t\t[ \"$count\" -gt $((right * 4 / 5)) ] 2>/dev/null &&\n"
"\t\t\t[ \"$count\" -lt $((right * 5 / 4)) ] || return 1\n"
"\tdone\n"
"\treturn $status\n"
"}\n";

void write_wrapped(FILE *out, const char *prefix, const char *text)
{
	int room = WIDTH - (int)strlen(prefix);

	while (*text) {
		int length = (int)strlen(text);

		if (length > room) {
			for (length = room; length && text[length] != ' ';)
				length--;
			length = length ?: (int)strcspn(text, " ");
		}
		fprintf(out, "%s%.*s\n", prefix, length, text);
		text += length + (text[length] == ' ');
	}
}

static bool has_step(const struct finding *finding, enum op op, enum injection inject)
{
	for_each_step(step, &finding->steps)
		if (inject ? step->inject == inject : step->op == op)
			return true;
	return false;
}

static bool needs_tracker(const struct finding *finding)
{
	return obscurity(&finding->witness) == 1 || has_step(finding, 0, INJECT_CALL);
}

static void write_header(FILE *out, const struct finding *finding, const char *path)
{
	struct utsname system;

	uname(&system);
	fprintf(out, "#!/bin/sh\n# %s\n#\n", finding->id);
	write_wrapped(out, "# ", symptom_text(&finding->witness));
	fprintf(out, "#\n");
	write_wrapped(out, "# ",
		      format("Seen on Linux %s%s. Run it as root. %s", system.release,
			     in_lab() ? format(", on the machine %s of pmuscope's lab",
					       getenv("LAB_MACHINE")) : "",
			     "It exits with 1 while the bug stands, or with 2 if it cannot tell."));
	if (settings.lab_command)
		fprintf(out, "#\n#   %s -- sh %s\n", settings.lab_command, path);
}

static void write_driver(FILE *out, const struct finding *finding)
{
	bool reloads = has_step(finding, OP_UNLOAD, 0);
	bool may_track = finding->witness.judge == JUDGE_CRASH && driver_kind() == DRIVER_TRACKED;

	if (needs_tracker(finding)) {
		fputs("tracker=" TRACKER "\n"
		      "driver=$LAB_MODULES/amd_uncore_tracked.ko\n"
		      "rmmod \"$UNCORE_KO\" 2>/dev/null\n"
		      "insmod \"$LAB_MODULES/lab_tracker.ko\" && insmod \"$driver\" || exit 2\n",
		      out);
		return;
	}
	if (reloads || may_track)
		fputs("driver=${UNCORE_KO:-$(modinfo -n amd-uncore 2>/dev/null)}\n", out);
	if (may_track)
		fputs("# The lab's tracker poisons freed memory.\n"
		      "if insmod \"$LAB_MODULES/lab_tracker.ko\" 2>/dev/null; then\n"
		      "\trmmod \"$driver\" 2>/dev/null\n"
		      "\tdriver=$LAB_MODULES/amd_uncore_tracked.ko\n"
		      "fi\n", out);
	if (reloads)
		fputs("[ -f \"$driver\" ] || { echo 'The driver must be a module.'; exit 2; }\n",
		      out);
	if (finding->witness.judge == JUDGE_STEP && !finding->steps.count)
		fputs("[ -e /sys/module/amd_uncore/refcnt ] || insmod \"$UNCORE_KO\" || exit 1\n",
		      out);
	else if (reloads || may_track)
		fputs("insmod \"$driver\" 2>/dev/null\n", out);
	else if (driver_kind() == DRIVER_TRACKED)
		fputs("[ -z \"$UNCORE_KO\" ] || insmod \"$UNCORE_KO\" 2>/dev/null\n", out);
}

static void write_setup(FILE *out, const struct finding *finding)
{
	const char *undo = "rm -f $log";
	cpu_set_t cpus = {};

	for_each_step(step, &finding->steps)
		if (step->op == OP_OFFLINE)
			CPU_SET(step->cpu, &cpus);
	if (has_step(finding, OP_SMT_OFF, 0))
		undo = format("%s; echo on >$cpu/smt/control", undo);
	if (CPU_COUNT(&cpus)) {
		undo = format("%s; for n in", undo);
		for_each_cpu_in(cpu, &cpus)
			undo = format("%s %d", undo, cpu);
		undo = format("%s; do echo 1 >$cpu/cpu$n/online; done", undo);
	}
	fprintf(out, "\ncpu=" CPU_DIR " log=$(mktemp)\ntrap '%s' EXIT\n", undo);
	if (has_step(finding, 0, INJECT_STATE))
		fputs(state_function, out);
	if (finding->witness.judge == JUDGE_OWNERS)
		fputs(owners_function, out);
	if (finding->witness.judge == JUDGE_COUNTS)
		fputs(expect_function, out);
	if (obscurity(&finding->witness) == 2)
		fputs("[ -e /sys/module/pmuscope ] || insmod \"$PMUSCOPE_KO\" || exit 2\n", out);
	write_driver(out, finding);
	fputc('\n', out);
}

/* @on_error is the status with which the script ends if the kernel refuses a plain step. */
static void write_step(FILE *out, const struct step *step, int on_error)
{
	if (step->inject == INJECT_STATE)
		fprintf(out, "echo $(state '%s') >$cpu/cpu%d/hotplug/fail || exit 2\n", step->name,
			step->cpu);
	if (step->inject == INJECT_CALL)
		fprintf(out, "echo %s %d >$tracker/fail\n", step->name, step->nth);

	if (step->op == OP_OFFLINE || step->op == OP_ONLINE)
		fprintf(out, "echo %d >$cpu/cpu%d/online", step->op == OP_ONLINE, step->cpu);
	else if (step->op == OP_SMT_OFF || step->op == OP_SMT_ON)
		fprintf(out, "echo %s >$cpu/smt/control", step->op == OP_SMT_ON ? "on" : "off");
	else if (step->op == OP_UNLOAD || step->op == OP_LOAD)
		fprintf(out, "%s \"$driver\"", step->op == OP_LOAD ? "insmod" : "rmmod");
	else if (step->op == OP_ENERGY)
		fprintf(out, "modprobe %s", energy_driver());
	else
		return;
	fputs(step->inject ? " 2>/dev/null\n" : format(" || exit %d\n", on_error), out);
}

static void write_steps(FILE *out, const struct finding *finding, int from, int to)
{
	for (int i = from; i < to; i++) {
		bool is_judged = finding->witness.judge == JUDGE_STEP &&
			i == finding->steps.count - 1;

		write_step(out, &finding->steps.step[i], is_judged ? 1 : 2);
	}
}

static char *event_name(const struct symptom *symptom, int event)
{
	bool pinned = symptom->method == METHOD_STANDING && event == PINNED_EVENT;

	return format("%s/event=%d/%s", symptom->pmu, event, pinned ? "D" : "");
}

static char *event_list(const struct symptom *symptom)
{
	char *list = event_name(symptom, symptom->first_event);

	for (int i = 1; i < symptom->events; i++)
		list = format("%s,%s%s", list, i % 3 ? "" : "\\\n",
			      event_name(symptom, symptom->first_event + i));
	return format(symptom->grouped ? "\"{%s}\"" : "\"%s\"", list);
}

/* The start of a command that runs while the neighbour counts, with event numbers of its own. */
static const char *beside_neighbour(const struct finding *finding)
{
	struct symptom neighbour = finding->neighbour;

	if (!neighbour.events)
		return "";
	neighbour.first_event = finding->witness.first_event + finding->witness.events;
	return format("\\\n\t\tperf stat -o /dev/null -C %d -e %s ", neighbour.cpu,
		      event_list(&neighbour));
}

static void write_preset(FILE *out, const struct symptom *symptom, unsigned long long value)
{
	struct pmu pmu = { .unit = symptom->unit };
	off_t first;

	set_text(pmu.name, "%s", symptom->pmu);
	first = first_control(&pmu, symptom->cpu) + 1;
	fprintf(out, "for msr in $(seq -s ' ' %ld 2 %ld); do # the count registers get %#llx\n",
		first, first + 2L * (counters_of(pmu.unit, symptom->cpu) - 1), value);
	fputs("\tprintf '", out);
	for (int byte = 0; byte < 8; byte++)
		fprintf(out, "\\%o", (unsigned int)(value >> 8 * byte & 0xff));
	fprintf(out,
		"' |\n\t\tdd of=/dev/cpu/%d/msr bs=8 seek=\\$msr oflag=seek_bytes status=none\n",
		symptom->cpu);
	fputs("done\n", out);
}

static void write_count(FILE *out, const struct finding *finding)
{
	const struct symptom *symptom = &finding->witness;
	char *stat = format("perf stat -x, -o $log -C %d", symptom->cpu);
	char *event = event_name(symptom, symptom->event);
	char *expect = format("expect %s %ld", event, symptom->right);
	int count = finding->steps.count, age = symptom->age < count ? symptom->age : count;

	if (symptom->method != METHOD_STANDING)
		age = symptom->method == METHOD_UNLOAD;
	write_steps(out, finding, 0, count - age);
	switch (symptom->method) {
	case METHOD_UNLOAD:
		fprintf(out, "users=$(%s -e %s cat /sys/module/amd_uncore*/refcnt) || exit 2\n",
			stat,
			event);
		fputs("echo \"the module has $users users while it counts\"\n[ \"$users\" != 0 ]\n",
		      out);
		break;
	case METHOD_STANDING:
		fprintf(out, "%s -e duration_time \\\n\t-e %s -- sh <<EOF\n", stat,
			event_list(symptom));
		write_steps(out, finding, count - age, count);
		fprintf(out, "perf stat -a -e %s -o /dev/null %ssleep 1\nsleep 3\nEOF\n",
			event_name(symptom, 0), beside_neighbour(finding));
		fprintf(out, "%s \"$(tail -n +3 $log | head -n 1 | cut -d, -f1)\" <$log\n", expect);
		break;
	case METHOD_WRAP:
		fprintf(out, "modprobe msr\n%s -I 500 -e %s -- sh <<EOF\n", stat, event);
		write_preset(out, symptom, symptom->preset - 4000000ULL * symptom->right);
		fputs("sleep 1.5; cp $log $log.before; sleep 4\nEOF\n", out);
		fputs("skip=$(($(wc -l <$log.before) + 1)); rm $log.before\n", out);
		fprintf(out, "tail -n +$skip $log | head -n -1 | cut -d, -f2- | %s\n", expect);
		break;
	case METHOD_JUMP:
		fprintf(out, "modprobe msr\n%s -e %s -- sh <<EOF\n", stat, event);
		write_preset(out, symptom, symptom->preset);
		fprintf(out, "EOF\nexpect %s 1 %llu000 <$log\n", event, symptom->preset);
		break;
	default:
		if (symptom->preset) {
			fputs("modprobe msr\nsh <<EOF\n", out);
			write_preset(out, symptom, symptom->preset);
			fputs("EOF\n", out);
		}
		/* The search, too, has opened and closed events before. */
		fprintf(out, "for seconds in 0 1; do\n\t%s -e %s %ssleep $seconds || exit 1\n",
			stat, event_list(symptom), beside_neighbour(finding));
		fprintf(out, "done\n%s <$log\n", expect);
	}
}

static void write_owners(FILE *out, const struct symptom *symptom)
{
	cpu_set_t cpus = symptom->unit == NO_UNIT ? energy_unit(symptom->pmu, symptom->cpu) :
						    cpus_of_unit(symptom->unit, symptom->cpu);
	const char *list = "";

	for_each_cpu_in(cpu, &cpus)
		list = format("%s%s%d", list, *list ? " " : "", cpu);
	fprintf(out, "found=$(owners '%s%s' '%s')\n", symptom->pmu,
		symptom->unit == UNIT_UMC ? "_*" : "", list);
	fprintf(out, "echo \"%s has $found owners among CPUs %s, where %ld is right\"\n",
		symptom->pmu, format_cpus(&cpus), symptom->right);
	fprintf(out, "[ \"$found\" = %ld ]\n", symptom->right);
}

/* perf stat -a opens events only on owners, whereas the search opens them on other CPUs too. */
static void write_reading_of_rules(FILE *out, const struct symptom *symptom)
{
	static const char reading[] = "cat " DEBUGFS "/pmuscope/violations >$log.rules";

	if (*symptom->pmu && symptom->cpu >= 0)
		fprintf(out, "perf stat -C %d -e %s -o /dev/null \\\n\t%s ||\n\t", symptom->cpu,
			event_name(symptom, 0), reading);
	fprintf(out, "%s\n", reading);
}

/* The search has events open on every PMU, except while it loads or unloads the driver. */
static void write_steps_under_events(FILE *out, const struct finding *finding)
{
	int from = finding->steps.count;

	while (from && is_hotplug(&finding->steps.step[from - 1]))
		from--;
	write_steps(out, finding, 0, from);
	if (from && finding->steps.step[from - 1].op == OP_UNLOAD) {
		write_steps(out, finding, from, finding->steps.count);
		return;
	}
	fputs("events=duration_time\n"
	      "for pmu in /sys/bus/event_source/devices/amd_[dnlu][fb23m]*; do\n"
	      "\t[ -e $pmu ] && pmu=${pmu##*/} &&\n"
	      "\t\tevents=$events,$pmu/event=1/D,$pmu/event=2/,$pmu/event=3/\n"
	      "done\n"
	      "perf stat -a -e $events -o $log -- sh <<EOF\n", out);
	write_steps(out, finding, from, finding->steps.count);
	fputs("perf stat -a -e $events -o /dev/null true\n", out);
	if (finding->witness.judge == JUDGE_RULES)
		write_reading_of_rules(out, &finding->witness);
	fputs("EOF\n", out);
}

static void write_search_of(FILE *out, const char *file, const char *words)
{
	fprintf(out, "found=$(cat %s) || exit 2\necho \"$found\"\n", file);
	fprintf(out, "case $found in *'%s '*) exit 1 ;; esac\n", words);
}

void write_script(FILE *out, const struct finding *finding, const char *path)
{
	const struct symptom *witness = &finding->witness;
	const struct step *last = &finding->steps.step[finding->steps.count - 1];

	write_header(out, finding, path);
	write_setup(out, finding);
	if (witness->judge == JUDGE_COUNTS) {
		write_count(out, finding);
		return;
	}
	if (witness->judge == JUDGE_CRASH || witness->judge == JUDGE_RULES)
		write_steps_under_events(out, finding);
	else
		write_steps(out, finding, 0, finding->steps.count);
	if (finding->steps.count && last->op == OP_SELFTEST)
		fprintf(out,
			"'%s/%s'%s >$log 2>&1\nstatus=$?\ncat $log\n[ $status = 0 ] || exit 1\n",
			settings.selftests, last->name,
			witness->judge == JUDGE_SELFTEST ? format(" -t %s", witness->name) : "");

	if (witness->judge == JUDGE_OWNERS)
		write_owners(out, witness);
	else if (witness->judge == JUDGE_CRASH)
		fputs("# An oops, a warning or a lockup taints the kernel.\n"
		      "[ $(($(cat /proc/sys/kernel/tainted) & 0x4280)) = 0 ]\n", out);
	else if (witness->judge == JUDGE_RULES)
		write_search_of(out, "$log.rules && rm $log.rules",
				format("violation rule=%s", witness->name));
	else if (obscurity(witness) == 1)
		write_search_of(out, "$tracker/problems", witness->name);
}
