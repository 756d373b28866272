/* SPDX-License-Identifier: GPL-2.0 */
/* One PMU's sharing at one moment, with no pointer into the driver. Pure. */
#ifndef PMS_SNAPSHOT_H
#define PMS_SNAPSHOT_H

#include "uncore/layout.h"
#include "uncore/unit.h"

struct pms_snap_cpu {
	bool online;
	bool in_mask;	/* the PMU's cpumask has it */
	int domain;	/* its node or cache by CPUID, or -1 */
	int socket;
	int ctx;	/* the context that it points to, or -1 */
};

struct pms_snap_ctx {
	u32 id;
	int first_cpu;
	bool readable;
	int owner, refcnt;
};

struct pms_snapshot {
	char name[PMS_NAME_LEN];
	enum pms_unit unit;
	int counters;
	int nr_cpus, nr_ctxs;
	struct pms_snap_cpu *cpus;
	struct pms_snap_ctx *ctxs;
};

struct pms_driver;

/*
 * Calls @visit with each PMU in turn, while no CPU comes or goes. Fails with
 * -EAGAIN if the driver was being loaded or unloaded: what @visit saw is then
 * void. The driver is not pinned, because that could make its rmmod fail.
 */
int pms_snapshot_each(const struct pms_driver *driver,
		      void (*visit)(const struct pms_snapshot *snap, void *data), void *data);

#endif
