// SPDX-License-Identifier: GPL-2.0
/* The driver's PMUs and contexts, as the module sees them. */
#include <stdlib.h>
#include <string.h>

#include "memory.h"
#include "record.h"
#include "sharing.h"

/* Returns nr_pmus if there is none of that name. */
static size_t find_pmu(const struct sharing *sharing, const char *name)
{
	size_t i = 0;

	while (i < sharing->nr_pmus && strcmp(sharing->pmus[i].name, name) != 0)
		i++;
	return i;
}

static int add_pmu(struct sharing *sharing, const struct record *record)
{
	struct pmu pmu;

	if (record_text(record, "name", &pmu.name) ||
	    record_text(record, "unit", &pmu.unit) ||
	    record_number(record, "counters", &pmu.counters) ||
	    record_cpus(record, "cpumask", &pmu.cpumask))
		return -1;
	if (find_pmu(sharing, pmu.name) < sharing->nr_pmus)
		return record_malformed(record, "PMU '%s' is listed twice", pmu.name);

	sharing->pmus = memory_resize(sharing->pmus, sharing->nr_pmus + 1, sizeof(pmu));
	sharing->pmus[sharing->nr_pmus++] = pmu;
	return 0;
}

static int optional_number(const struct record *record, const char *key, long *value)
{
	*value = SHARING_UNKNOWN;
	return record_find(record, key) ? record_number(record, key, value) : 0;
}

static int add_context(struct sharing *sharing, const struct record *record)
{
	struct context context = { .readable = !record_find(record, "unreadable") };
	const char *pmu;

	if (record_text(record, "pmu", &pmu) ||
	    record_number(record, "id", &context.id) ||
	    record_number(record, "domain", &context.domain) ||
	    record_number(record, "socket", &context.socket) ||
	    optional_number(record, "used", &context.used) ||
	    optional_number(record, "events", &context.events) ||
	    record_cpus(record, "cpus", &context.cpus))
		return -1;
	if (context.readable && (record_number(record, "owner", &context.owner) ||
				 record_number(record, "refcnt", &context.refcnt)))
		return -1;
	context.pmu = find_pmu(sharing, pmu);
	if (context.pmu == sharing->nr_pmus)
		return record_malformed(record, "PMU '%s' has not been listed", pmu);

	sharing->contexts = memory_resize(sharing->contexts, sharing->nr_contexts + 1,
					  sizeof(context));
	sharing->contexts[sharing->nr_contexts++] = context;
	return 0;
}

/* Unsigned, so that what is unknown comes last. */
static int compare(unsigned long a, unsigned long b)
{
	return (a > b) - (a < b);
}

static int compare_contexts(const void *first, const void *second)
{
	const struct context *a = first, *b = second;

	return compare(a->socket, b->socket) ?: compare(a->pmu, b->pmu) ?:
	       compare(a->domain, b->domain) ?: compare(a->id, b->id);
}

int sharing_read(struct sharing *sharing, const char *debugfs)
{
	struct record record;

	*sharing = (struct sharing){};
	if (debugfs_read(&sharing->file, debugfs, "uncore"))
		return -1;

	for (record_start(&record, &sharing->file); record_next(&record);) {
		if (!strcmp(record.word, "pmu") && add_pmu(sharing, &record))
			return -1;
		if (!strcmp(record.word, "ctx") && add_context(sharing, &record))
			return -1;
	}
	if (!sharing->nr_pmus)
		return output_problem("no-pmus", "%s lists no PMU; load amd-uncore and try again",
				      sharing->file.path);
	if (sharing->contexts)
		qsort(sharing->contexts, sharing->nr_contexts, sizeof(*sharing->contexts),
		      compare_contexts);
	return 0;
}

void sharing_release(struct sharing *sharing)
{
	debugfs_release(&sharing->file);
	free(sharing->pmus);
	free(sharing->contexts);
}
