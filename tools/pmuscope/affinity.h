/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_AFFINITY_H
#define PMUSCOPE_AFFINITY_H

#include <stdbool.h>

#include "cpulist.h"

/* Of the calling thread. */
bool affinity_get(struct cpus *cpus);
bool affinity_set(const struct cpus *cpus);

/* Moves to housekeeping CPUs: if possible within the user's choice, and off @traced, if any. */
void affinity_step_aside(const struct cpus *traced);

#endif
