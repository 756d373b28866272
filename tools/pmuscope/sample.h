/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_SAMPLE_H
#define PMUSCOPE_SAMPLE_H

#include <stddef.h>
#include <stdint.h>

#define NS_PER_SECOND	1000000000ULL
#define NS_PER_MS	1000000ULL

/* One record of a tracepoint. */
struct sample {
	struct tep_event *format;
	uint64_t time;	/* CLOCK_MONOTONIC, in nanoseconds */
	int cpu;	/* whose buffer it was in */
	void *data;
	size_t size;
};

const char *sample_name(const struct sample *sample);

/* A field that is missing, or reaches outside the record, reads as 0 or "". */
long sample_number(const struct sample *sample, const char *field);
const char *sample_text(const struct sample *sample, const char *field);

#endif
