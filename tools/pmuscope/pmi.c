// SPDX-License-Identifier: GPL-2.0
/* pmuscope pmi: who interrupts these CPUs, how often, for how long, and how to stop it. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <tracefs.h>
#include <unistd.h>

#include "listing.h"
#include "live.h"
#include "options.h"
#include "output.h"
#include "pidns.h"
#include "sources.h"
#include "status.h"
#include "sysfs.h"
#include "typed.h"

/* The watchdog's period is in cycles at the nominal clock, which a boost can outrun. */
#define MAX_BOOST	3

/* The kernel numbers a CPU's NMIs as /proc/interrupts counts them. */
struct progress {
	uint32_t nmi, pmi;	/* the last that were counted */
	bool unclaimed;		/* so far, that NMI is */
	struct histogram *times;	/* without the module: of all handlers that claimed one */
};

struct pmi {
	const struct options *options;
	struct pidns ns;
	struct cpus watched;
	struct setting setting;
	int nr_cpus;
	struct cpu_sources *sources;
	struct progress *progress;
	struct interrupt_counts *before, *after;
	struct timespec began;
	bool started, ended, blind;
};

/* Reading the status also waits until the module has armed its probes. */
static int check_module(const struct pmi *pmi)
{
	return status_check_part("pmi", pmi->options->debugfs);
}

static void pmi_started(void *data)
{
	struct pmi *pmi = data;

	pmi->blind |= !pmi->setting.inferred && check_module(pmi);
	pmi->started = !interrupts_read(pmi->before, pmi->nr_cpus);
	clock_gettime(CLOCK_MONOTONIC, &pmi->began);
	for (int cpu = 0; cpu < pmi->nr_cpus; cpu++) {
		pmi->progress[cpu].nmi = pmi->before[cpu].nmi;
		pmi->progress[cpu].pmi = pmi->before[cpu].nmi;
	}
}

static void pmi_closing(void *data)
{
	struct pmi *pmi = data;
	struct timespec now;

	pmi->ended = !interrupts_read(pmi->after, pmi->nr_cpus);
	clock_gettime(CLOCK_MONOTONIC, &now);
	pmi->setting.seconds = (double)(now.tv_sec - pmi->began.tv_sec) +
			       (double)(now.tv_nsec - pmi->began.tv_nsec) / 1e9;
}

/* Only the NMIs between the two readings of /proc/interrupts count, so the totals can agree. */
static bool in_window(const struct pmi *pmi, int cpu, uint32_t nmi)
{
	int32_t since = (int32_t)(nmi - pmi->progress[cpu].nmi);

	if (!pmi->started || since < 0 || (!since && !pmi->sources[cpu].seen_nmis))
		return false;
	return !pmi->ended || !pmi->after[cpu].known || (int32_t)(pmi->after[cpu].nmi - nmi) >= 0;
}

static struct source_key key_of(const struct sample *sample)
{
	const char *kind = sample_text(sample, "kind"), *name = sample_text(sample, "handler");
	struct source_key key = { .reload = !strcmp(kind, "reload") };

	if (!strcmp(kind, "unclaimed")) {
		key.kind = SOURCE_UNCLAIMED;
	} else if (!strcmp(kind, "other")) {
		key.kind = SOURCE_OTHER_NMI;
	} else if (!strcmp(label_handler(name), LABEL_WATCHDOG)) {
		key.kind = SOURCE_WATCHDOG;
	} else if (!strcmp(label_handler(name), LABEL_KVM)) {
		key.kind = SOURCE_KVM;
	} else if (*name) {
		key.kind = SOURCE_KERNEL;
	} else {
		key.kind = SOURCE_PROCESS;
		key.bpf = sample_number(sample, "bpf");
		key.pid = sample_number(sample, "pid");
		key.event = key.pid ? 0 : sample_number(sample, "event");
		name = key.pid ? sample_text(sample, "comm") : "";
	}
	snprintf(key.name, sizeof(key.name), "%s", name);
	return key;
}

static void find_heir(struct source *row, const struct listing *listing)
{
	for (size_t i = 0; !row->pid && i < listing->nr_descriptors; i++) {
		const struct descriptor *descriptor = &listing->descriptors[i];

		if (descriptor->event != row->key.event)
			continue;
		row->pid = descriptor->process.pid;
		snprintf(row->heir, sizeof(row->heir), "%s", descriptor->process.comm);
	}
}

/* At once, since that process may be gone by the end. */
static void find_process(const struct pmi *pmi, struct source *row)
{
	struct listing listing;

	row->pid = pidns_local(&pmi->ns, row->key.pid, "");
	if (row->pid)
		return;
	if (!listing_read(&listing, pmi->options->debugfs)) {
		if (row->key.pid)
			row->pid = listing_opener_pid(&listing, row->key.pid);
		else
			find_heir(row, &listing);
	}
	listing_release(&listing);
}

static void count_nmi(struct pmi *pmi, int cpu, uint32_t nmi, enum source_kind kind)
{
	static const struct source_key unclaimed = { .kind = SOURCE_UNCLAIMED };
	struct cpu_sources *sources = &pmi->sources[cpu];
	struct progress *progress = &pmi->progress[cpu];

	/* perf has passed it on, and a later handler takes it. */
	if (nmi == progress->nmi && progress->unclaimed)
		sources_find(sources, &unclaimed)->count--;
	sources->seen_nmis += nmi != progress->nmi;
	progress->nmi = nmi;
	progress->unclaimed = kind == SOURCE_UNCLAIMED;
	if (kind == SOURCE_UNCLAIMED || kind == SOURCE_OTHER_NMI)
		return;
	sources->seen_pmis += nmi != progress->pmi;
	progress->pmi = nmi;
}

static void pmi_sample(void *data, const struct sample *sample)
{
	uint32_t nmi = (uint32_t)sample_number(sample, "nmi");
	struct pmi *pmi = data;
	struct source_key key;
	struct source *row;

	if (sample->cpu >= pmi->nr_cpus || !in_window(pmi, sample->cpu, nmi))
		return;
	key = key_of(sample);
	count_nmi(pmi, sample->cpu, nmi, key.kind);

	row = sources_find(&pmi->sources[sample->cpu], &key);
	if (!row->count++) {
		row->first = sample->time;
		if (row->key.kind == SOURCE_PROCESS)
			find_process(pmi, row);
	}
	row->last = sample->time;
	/* The time of perf's handler says nothing of an NMI that was not for it. */
	if (key.kind != SOURCE_UNCLAIMED)
		histogram_add(&row->times, sample_number(sample, "time_ns"));
}

static void handler_sample(void *data, const struct sample *sample)
{
	struct pmi *pmi = data;
	struct progress *progress;

	if (sample->cpu >= pmi->nr_cpus || sample_number(sample, "handled") <= 0)
		return;
	progress = &pmi->progress[sample->cpu];
	if (!progress->times)
		progress->times = memory_check(calloc(1, sizeof(*progress->times)));
	histogram_add(progress->times, sample_number(sample, "delta_ns"));
}

/* PMIs that are no more frequent than the watchdog's are taken to be the watchdog's. */
static void infer_sources(struct pmi *pmi, struct cpu_sources *sources)
{
	const struct watchdog *watchdog = &pmi->setting.watchdog;
	const struct histogram *times = pmi->progress[sources->cpu].times;
	struct source_key key = { .kind = SOURCE_UNKNOWN_USER };
	struct source *row;

	if (watchdog->on && cpus_has(&watchdog->cpus, sources->cpu) &&
	    (double)sources->pmis <=
	    1 + MAX_BOOST * pmi->setting.seconds / (double)watchdog->threshold)
		key.kind = SOURCE_WATCHDOG;
	if (sources->pmis > 0) {
		row = sources_find(sources, &key);
		row->count = sources->pmis;
		if (times)
			row->times = *times;
	}
	key.kind = SOURCE_OTHER_NMI;
	if (sources->nmis > sources->pmis)
		sources_find(sources, &key)->count = sources->nmis - sources->pmis;
	sources->seen_nmis = sources->nmis;
	sources->seen_pmis = sources->pmis;
}

static void add_totals(struct pmi *pmi, struct cpu_sources *sources)
{
	const struct interrupt_counts *before = &pmi->before[sources->cpu];
	const struct interrupt_counts *after = &pmi->after[sources->cpu];
	bool known = before->known && after->known;

	sources->nmis = known ? (long)(after->nmi - before->nmi) : -1;
	sources->pmis = known ? (long)(after->pmi - before->pmi) : -1;
	if (pmi->setting.inferred)
		infer_sources(pmi, sources);
}

static void print_notes(const struct pmi *pmi, const struct cpus *quiet)
{
	char *list = cpulist_format(quiet), *note = sample_rate_note();
	struct json_object *line;

	if (*list && !pmi->options->json)
		output_printf("\nNo NMI on CPU%s %s.\n", cpus_count(quiet) > 1 ? "s" : "", list);
	if (note && pmi->options->json) {
		line = output_json_begin("note");
		output_json_text(line, "detail", note);
		output_json_end(line);
	} else if (note) {
		output_printf("\n");
		output_wrapped(0, note);
	}
	free(note);
	free(list);
}

static enum exit_status pmi_end(void *data)
{
	struct pmi *pmi = data;
	bool found = false, unexplained = pmi->blind || pmi->setting.inferred;
	struct cpus quiet = {};

	if (!pmi->started || !pmi->ended) {
		output_problem("incomplete", "nothing was watched, so there is no report");
		return EXIT_UNCHECKED;
	}
	watchdog_read(&pmi->setting.watchdog);
	if (!pmi->options->json)
		output_printf("Watched for %s.\n", duration_text(pmi->setting.seconds * 1e9));

	for_each_cpu(cpu, &pmi->watched) {
		struct cpu_sources *sources = &pmi->sources[cpu];

		add_totals(pmi, sources);
		found |= sources->count > 0;
		unexplained |= sources->nmis != sources->seen_nmis;
		if (pmi->options->json)
			sources_print_json(sources, &pmi->setting);
		else if (sources->count || sources->nmis || sources->pmis)
			sources_print(sources, &pmi->setting);
		else
			cpus_add(&quiet, cpu);
	}
	print_notes(pmi, &quiet);
	if (found)
		return EXIT_FOUND;
	return unexplained ? EXIT_UNCHECKED : EXIT_CLEAN;
}

static bool may_trace_nmis(void)
{
	const char *root = NULL;
	char *path;
	bool may;

	if (tracefs_tracing_dir_is_mounted(false, &root) <= 0)
		return false;
	path = memory_printf("%s/events/nmi/nmi_handler/enable", root);
	may = !access(path, W_OK);
	free(path);
	return may;
}

static void prepare(struct pmi *pmi)
{
	struct cpus *isolated = &pmi->setting.isolated;

	sysfs_isolated(isolated);
	pmi->nr_cpus = pmi->watched.end;
	pmi->sources = memory_check(calloc(pmi->nr_cpus, sizeof(*pmi->sources)));
	pmi->progress = memory_check(calloc(pmi->nr_cpus, sizeof(*pmi->progress)));
	pmi->before = memory_resize(NULL, pmi->nr_cpus, sizeof(*pmi->before));
	pmi->after = memory_resize(NULL, pmi->nr_cpus, sizeof(*pmi->after));
	for (int cpu = 0; cpu < pmi->nr_cpus; cpu++) {
		pmi->sources[cpu].cpu = cpu;
		pmi->sources[cpu].isolated = cpus_has(isolated, cpu);
	}
}

static void release(struct pmi *pmi)
{
	for (int cpu = 0; cpu < pmi->nr_cpus; cpu++) {
		free(pmi->sources[cpu].rows);
		free(pmi->progress[cpu].times);
	}
	free(pmi->sources);
	free(pmi->progress);
	free(pmi->before);
	free(pmi->after);
}

static int pmi_run(const struct options *options)
{
	static const char * const ours[] = { "pmi", NULL };
	static const char * const kernels[] = { "nmi:nmi_handler", NULL };
	struct pmi pmi = { .options = options };
	struct live live = {
		.events		= ours,
		.cpus		= &pmi.watched,
		.data		= &pmi,
		.started	= pmi_started,
		.sample		= pmi_sample,
		.closing	= pmi_closing,
		.end		= pmi_end,
	};
	int status;

	if (options->duration && typed_duration("-d", options->duration, &live.duration_ms))
		return EXIT_UNCHECKED;
	if (options->cpus && typed_cpus("-C", options->cpus, &pmi.watched))
		return EXIT_UNCHECKED;
	if (!options->cpus && !sysfs_online(&pmi.watched)) {
		output_problem("system", "cannot read the online CPUs; mount sysfs on /sys");
		return EXIT_UNCHECKED;
	}
	if (pidns_read(&pmi.ns))
		return EXIT_UNCHECKED;

	if (check_module(&pmi)) {
		fprintf(stderr, "pmuscope: without the module, the report is inferred\n");
		pmi.setting.inferred = true;
		live.without_module = true;
		live.events = may_trace_nmis() ? kernels : kernels + 1;
		live.sample = handler_sample;
	}
	prepare(&pmi);
	status = live_run(&live, options);
	release(&pmi);
	return status;
}

const struct command pmi_command = {
	.name		= "pmi",
	.summary	= "show who raises NMIs on some CPUs, and how to stop it",
	.options	= TAKES_LIVE | TAKES_SPAN,
	.examples	= {
		{ "-C 2-3 -d 10", "find what interrupts CPUs 2 and 3, in ten seconds" },
		{ "-- perf record -a sleep 1",
		  "see how many NMIs a profile takes, and for how long" },
	},
	.run		= pmi_run,
};
