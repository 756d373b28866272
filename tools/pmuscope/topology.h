/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_TOPOLOGY_H
#define PMUSCOPE_TOPOLOGY_H

#include <stdbool.h>

#include "cpulist.h"

/* A CPU's place in the hardware, from CPUID. */
struct place {
	bool known;
	bool quirk;	/* the kernel takes this CPU's cache from its APIC id alone */
	unsigned int apic, node, cache;
};

/*
 * Both fill in places[cpu] for those of @cpus that they can, and leave the others
 * unknown. The first never runs on an isolated CPU; the second reads "cpuid -r".
 */
void topology_read(struct place *places, const struct cpus *cpus);
int topology_read_dump(struct place *places, const struct cpus *cpus, const char *path);

#endif
