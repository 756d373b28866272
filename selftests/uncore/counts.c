// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <time.h>

#include "counts.h"
#include "needs.h"
#include "undo.h"

#define WINDOW_MS	20
#define CLOCK_ERROR	0.02

int open_counted(const struct pmu *pmu, struct perf_event_attr attr, int cpu, int group)
{
	attr.read_format |= TIMES;
	return open_on_pmu(pmu, attr, cpu, group);
}

struct count read_count(int event)
{
	struct count count;

	if (read(event, &count, sizeof(count)) != sizeof(count))
		fail("an event cannot be read");
	return count;
}

void pause_ms(int milliseconds)
{
	usleep(milliseconds * 1000);
}

double model_rate(const struct pmu *pmu, int config, int cpu)
{
	int unit = 0;

	if (pmu->unit == UNIT_UMC)
		unit = (int)strtol(strrchr(pmu->name, '_') + 1, NULL, 10);
	else if (pmu->unit == UNIT_NODE)
		unit = machine()->node[cpu];
	else
		for (int earlier = 0; earlier < machine()->cache[cpu]; earlier++)
			unit += machine()->cache[earlier] == earlier;
	return ((config & 0xff) + 1) * (2 * unit + 1) * 1e6;
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_RAW, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static __u64 sum(const int *events, int count, double *before, double *after)
{
	__u64 total = 0;

	*before = now();
	while (count--)
		total += read_count(events[count]).value;
	*after = now();
	return total;
}

bool count_at(const int *events, int count, double rate)
{
	double times[4], least, most;
	__u64 first, last;

	first = sum(events, count, &times[0], &times[1]);
	pause_ms(WINDOW_MS);
	last = sum(events, count, &times[2], &times[3]);
	if (!in_lab())
		return last >= first;

	least = rate * (times[2] - times[1]) * (1 - CLOCK_ERROR);
	most = rate * (times[3] - times[0]) * (1 + CLOCK_ERROR);
	if ((double)(last - first) >= least && (double)(last - first) <= most)
		return true;
	printf("# counted %llu, where the model gives %.0f to %.0f\n", last - first, least, most);
	fflush(stdout);
	return false;
}
