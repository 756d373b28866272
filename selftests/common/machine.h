/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the hardware shares: in the lab by the machine's definition, elsewhere
 * by CPUID and sysfs. Neither the uncore driver nor pmuscope is asked.
 */
#ifndef MACHINE_H
#define MACHINE_H

#include "cpus.h"

enum unit { UNIT_NODE, UNIT_CACHE, UNIT_UMC };

struct machine {
	bool amd;
	int family;
	int counters[3];	/* by unit, for one UMC; 0 if there are none */
	int umcs;		/* in a node */
	cpu_set_t cpus;		/* outside the lab, those online when first asked */
	int socket[CPU_SETSIZE], node[CPU_SETSIZE];
	int cache[CPU_SETSIZE];	/* the first CPU of the same last level cache */
	int cache_id[CPU_SETSIZE];
};

/* Call it before taking any CPU offline. */
const struct machine *machine(void);

/* The online CPUs that share @unit with @cpu. */
cpu_set_t siblings(enum unit unit, int cpu);

#endif
