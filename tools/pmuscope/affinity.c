// SPDX-License-Identifier: GPL-2.0
/* Where the command runs. */
#include <sched.h>

#include "affinity.h"

bool affinity_get(struct cpus *cpus)
{
	*cpus = (struct cpus){ .end = MAX_CPUS };
	return !sched_getaffinity(0, sizeof(cpus->bits), (cpu_set_t *)cpus->bits);
}

bool affinity_set(const struct cpus *cpus)
{
	return !sched_setaffinity(0, sizeof(cpus->bits), (const cpu_set_t *)cpus->bits);
}
