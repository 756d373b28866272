/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of pmuscope pmi: a source of NMIs on one CPU, and how to stop it. */
#ifndef PMUSCOPE_SOURCES_H
#define PMUSCOPE_SOURCES_H

#include <stddef.h>

#include "histogram.h"
#include "interrupts.h"

#define MAX_SOURCES_PER_CPU	32

enum source_kind {
	SOURCE_WATCHDOG,
	SOURCE_KVM,
	SOURCE_KERNEL,
	SOURCE_PROCESS,
	SOURCE_UNCLAIMED,
	SOURCE_OTHER_NMI,
	SOURCE_UNKNOWN_USER,	/* of the PMU, without the module */
	SOURCE_FURTHER,		/* all that found no row of their own */
};

struct source_key {
	enum source_kind kind;
	bool reload;	/* the interrupt only reloaded the counter */
	bool bpf;
	long pid;	/* global; 0 if the opener has gone */
	long event;	/* only in that case */
	char name[96];	/* the task's, or the handler's with its "[module]" */
};

struct source {
	struct source_key key;
	char heir[64];	/* who holds the event of an opener that has gone */
	long pid;	/* of the opener or the heir, in the command's namespace; or 0 */

	uint64_t count;
	uint64_t first, last;	/* in time; both 0 if unknown */
	struct histogram times;
};

struct cpu_sources {
	int cpu;
	bool isolated;
	size_t count;
	struct source *rows;
	long nmis, pmis;		/* by /proc/interrupts; -1 if the CPU went offline */
	long seen_nmis, seen_pmis;	/* that the rows account for */
};

/* What a report needs besides its rows. */
struct setting {
	bool inferred;
	double seconds;
	struct watchdog watchdog;
	struct cpus isolated;
};

/* Good until the next call for @cpu. */
struct source *sources_find(struct cpu_sources *cpu, const struct source_key *key);

/* These also put the rows in order of count. */
void sources_print(struct cpu_sources *cpu, const struct setting *setting);
void sources_print_json(struct cpu_sources *cpu, const struct setting *setting);

#endif
