// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"
#include "sources.h"

static const char * const kind_ids[] = {
	[SOURCE_WATCHDOG]	= "watchdog",
	[SOURCE_KVM]		= "kvm",
	[SOURCE_KERNEL]		= "kernel",
	[SOURCE_PROCESS]	= "process",
	[SOURCE_UNCLAIMED]	= "unclaimed",
	[SOURCE_OTHER_NMI]	= "other-nmi",
	[SOURCE_UNKNOWN_USER]	= "unknown",
	[SOURCE_FURTHER]	= "further",
};

static bool same_key(const struct source_key *a, const struct source_key *b)
{
	return a->kind == b->kind && a->reload == b->reload && a->bpf == b->bpf &&
	       a->pid == b->pid && a->event == b->event && !strcmp(a->name, b->name);
}

struct source *sources_find(struct cpu_sources *cpu, const struct source_key *key)
{
	static const struct source_key further = { .kind = SOURCE_FURTHER };

	for (size_t i = 0; i < cpu->count; i++)
		if (same_key(&cpu->rows[i].key, key))
			return &cpu->rows[i];
	if (cpu->count > MAX_SOURCES_PER_CPU)
		return &cpu->rows[MAX_SOURCES_PER_CPU];

	cpu->rows = memory_resize(cpu->rows, cpu->count + 1, sizeof(*cpu->rows));
	cpu->rows[cpu->count] = (struct source){
		.key = cpu->count < MAX_SOURCES_PER_CPU ? *key : further
	};
	return &cpu->rows[cpu->count++];
}

static char *describe_owner(const struct source *row)
{
	const struct source_key *key = &row->key;
	const char *bpf = key->bpf ? ", with a BPF program" : "";

	switch (key->kind) {
	case SOURCE_WATCHDOG:
		return memory_printf("hard lockup detector (the NMI watchdog)");
	case SOURCE_KVM:
		return memory_printf("KVM, for a guest's counters");
	case SOURCE_KERNEL:
		return memory_printf("kernel counter of %s", key->name);
	case SOURCE_PROCESS:
		if (key->pid && row->pid)
			return memory_printf("%s (pid %ld)%s", key->name, row->pid, bpf);
		if (key->pid)
			return memory_printf("%s (pid %ld on the host)%s", key->name, key->pid,
					     bpf);
		if (row->pid)
			return memory_printf("%s (pid %ld)%s, whose event's opener has gone",
					     row->heir, row->pid, bpf);
		return memory_printf("event %ld%s, whose opener has gone", key->event, bpf);
	case SOURCE_UNCLAIMED:
		return memory_printf("NMIs that no event claims");
	case SOURCE_OTHER_NMI:
		return memory_printf("NMIs for %s", *key->name ? key->name : "something but perf");
	case SOURCE_UNKNOWN_USER:
		return memory_printf("users of the PMU that cannot be told apart");
	default:
		return memory_printf("further sources, past the first %d", MAX_SOURCES_PER_CPU);
	}
}

static char *describe(const struct source *row)
{
	char *owner = describe_owner(row);
	char *text = memory_printf("%s%s", row->key.reload ? "counter reloads for " : "", owner);

	free(owner);
	return text;
}

/* A command to run, or "" if there is none; and what it costs, or else what to do. */
struct remedy {
	char *fix;
	const char *cost;
};

/* One command spares all isolated CPUs, or each row's would undo that of another. */
static struct remedy stop_watchdog(const struct cpu_sources *cpu, const struct setting *setting)
{
	struct cpus rest = {};
	struct remedy remedy;
	char *list;

	for_each_cpu(other, &setting->watchdog.cpus)
		if (!cpus_has(&setting->isolated, other))
			cpus_add(&rest, other);
	if (!cpu->isolated || !cpus_count(&rest))
		return (struct remedy){ memory_printf("sysctl kernel.nmi_watchdog=0"),
			"hard lockups go unreported on all CPUs; the soft lockup timer stays" };

	list = cpulist_format(&rest);
	remedy.fix = memory_printf("sysctl kernel.watchdog_cpumask=%s", list);
	remedy.cost = "lockups, hard or soft, go unreported on the isolated CPUs";
	free(list);
	return remedy;
}

static struct remedy no_command(const char *advice)
{
	return (struct remedy){ memory_printf("%s", ""), advice };
}

static struct remedy remedy_for(const struct source *row, const struct cpu_sources *cpu,
				const struct setting *setting)
{
	const char *module = strchr(row->key.name, '[');

	switch (row->key.kind) {
	case SOURCE_WATCHDOG:
		return stop_watchdog(cpu, setting);
	case SOURCE_KVM:
		return no_command("start the guest with -cpu host,pmu=off: no counters");
	case SOURCE_KERNEL:
	case SOURCE_OTHER_NMI:
		if (!module)
			return no_command("that is built in; no setting of perf stops it");
		return (struct remedy){
			memory_printf("rmmod %.*s", (int)strcspn(module + 1, "] "), module + 1),
			"all else that this module does stops too" };
	case SOURCE_PROCESS:
		if (!row->pid && row->key.pid)
			return no_command("it is outside this pid namespace; stop it on the host");
		if (!row->pid)
			return no_command("a mapping or BPF keeps it; see bpftool link");
		return (struct remedy){ memory_printf("kill %ld", row->pid),
					"that process ends, and its measurement with it" };
	case SOURCE_UNCLAIMED:
		return no_command("a few are late PMIs; for more, look to firmware or devices");
	case SOURCE_UNKNOWN_USER:
		return no_command("load the module to name them");
	default:
		return no_command("pmuscope events lists them");
	}
}

static int by_count(const void *a, const void *b)
{
	const struct source *x = a, *y = b;

	return (x->count < y->count) - (x->count > y->count);
}

static void sort_rows(struct cpu_sources *cpu)
{
	if (cpu->count)
		qsort(cpu->rows, cpu->count, sizeof(*cpu->rows), by_count);
}

/* The mean, or 0 if it is unknown. */
static double interval_of(const struct source *row, const struct setting *setting)
{
	if (row->count < 2)
		return 0;
	if (row->last == row->first)
		return setting->seconds * 1e9 / (double)row->count;
	return (double)(row->last - row->first) / (double)(row->count - 1);
}

static void print_row(const struct source *row, const struct cpu_sources *cpu,
		      const struct setting *setting)
{
	struct remedy remedy = remedy_for(row, cpu, setting);
	double interval = interval_of(row, setting);
	char *name = describe(row);
	char *line = memory_printf("%s%s: %" PRIu64 "%s%s", name,
				   setting->inferred ? ", inferred" : "", row->count,
				   interval > 0 ? ", one every " : "",
				   interval > 0 ? duration_text(interval) : "");

	output_wrapped(2, line);
	if (row->times.count) {
		output_printf("    handler time: median %s, 99th percentile %s, worst %s\n",
			      duration_text((double)histogram_percentile(&row->times, 50)),
			      duration_text((double)histogram_percentile(&row->times, 99)),
			      duration_text((double)row->times.worst));
		histogram_print(&row->times, 4);
	}
	if (*remedy.fix)
		output_printf("    to stop it: %s\n    the cost: %s\n", remedy.fix, remedy.cost);
	else
		output_printf("    %s\n", remedy.cost);
	free(line);
	free(name);
	free(remedy.fix);
}

void sources_print(struct cpu_sources *cpu, const struct setting *setting)
{
	output_printf("\nCPU %d%s: ", cpu->cpu, cpu->isolated ? ", isolated" : "");
	if (cpu->nmis < 0)
		output_printf("it went offline, so /proc/interrupts cannot be compared\n");
	else
		output_printf("/proc/interrupts has %ld NMIs and %ld PMIs; %s: %ld and %ld\n",
			      cpu->nmis, cpu->pmis, "unexplained", cpu->nmis - cpu->seen_nmis,
			      cpu->pmis - cpu->seen_pmis);
	sort_rows(cpu);
	for (size_t i = 0; i < cpu->count; i++)
		if (cpu->rows[i].count)
			print_row(&cpu->rows[i], cpu, setting);
}

static struct json_object *begin_line(const char *type, const struct cpu_sources *cpu)
{
	struct json_object *line = output_json_begin(type);

	output_json_int(line, "cpu", cpu->cpu);
	output_json_bool(line, "isolated", cpu->isolated);
	return line;
}

static void print_row_json(const struct source *row, const struct cpu_sources *cpu,
			   const struct setting *setting)
{
	struct remedy remedy = remedy_for(row, cpu, setting);
	struct json_object *line = begin_line("source", cpu);
	double interval = interval_of(row, setting);
	char *name = describe(row);

	output_json_text(line, "source", name);
	output_json_text(line, "kind", kind_ids[row->key.kind]);
	output_json_bool(line, "reload", row->key.reload);
	output_json_bool(line, "bpf", row->key.bpf);
	output_json_known(line, "pid", row->pid, row->pid);
	output_json_text(line, "certainty", setting->inferred ? "inferred" : "observed");
	output_json_int(line, "count", (long)row->count);
	output_json_known(line, "interval_ns", interval > 0, (long)interval);
	output_json_known(line, "median_ns", row->times.count,
			  (long)histogram_percentile(&row->times, 50));
	output_json_known(line, "p99_ns", row->times.count,
			  (long)histogram_percentile(&row->times, 99));
	output_json_known(line, "worst_ns", row->times.count, (long)row->times.worst);
	output_json_text(line, "fix", *remedy.fix ? remedy.fix : remedy.cost);
	output_json_text(line, "cost", *remedy.fix ? remedy.cost : "");
	output_json_add(line, "histogram", histogram_json(&row->times));
	output_json_end(line);
	free(name);
	free(remedy.fix);
}

void sources_print_json(struct cpu_sources *cpu, const struct setting *setting)
{
	struct json_object *line;
	bool known = cpu->nmis >= 0;

	sort_rows(cpu);
	for (size_t i = 0; i < cpu->count; i++)
		if (cpu->rows[i].count)
			print_row_json(&cpu->rows[i], cpu, setting);

	line = begin_line("total", cpu);
	output_json_known(line, "nmis", known, cpu->nmis);
	output_json_known(line, "pmis", known, cpu->pmis);
	output_json_known(line, "unexplained_nmis", known, cpu->nmis - cpu->seen_nmis);
	output_json_known(line, "unexplained_pmis", known, cpu->pmis - cpu->seen_pmis);
	output_json_end(line);
}
