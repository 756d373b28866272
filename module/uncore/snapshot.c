// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/topology.h>

#include "kernel/peek.h"
#include "uncore/driver.h"
#include "uncore/hardware.h"
#include "uncore/ledger.h"
#include "uncore/snapshot.h"

struct camera {
	const struct pms_driver *driver;
	struct pms_pmu pmu;
	struct pms_snapshot snap;
	unsigned long *addresses;	/* of snap.ctxs[] */
};

static int take_context(struct camera *c, unsigned int cpu)
{
	unsigned long addr = pms_driver_context(&c->pmu, cpu);
	struct pms_snap_ctx *ctx;
	int i;

	if (!addr)
		return -1;
	for (i = c->snap.nr_ctxs - 1; i >= 0; i--)
		if (c->addresses[i] == addr)
			return i;

	i = c->snap.nr_ctxs++;
	c->addresses[i] = addr;
	ctx = &c->snap.ctxs[i];
	*ctx = (struct pms_snap_ctx){ .id = pms_ledger_id(&c->pmu, addr), .first_cpu = cpu };
	ctx->readable = pms_driver_read_context(c->driver, addr, &ctx->owner, &ctx->refcnt);
	return i;
}

static bool mask_has(unsigned long mask, unsigned int cpu)
{
	return pms_peek_pointer(mask + BIT_WORD(cpu) * sizeof(long)) & BIT_MASK(cpu);
}

static void take_pmu(struct camera *c)
{
	struct pms_snapshot *snap = &c->snap;
	unsigned int cpu;

	memcpy(snap->name, c->pmu.name, sizeof(snap->name));
	snap->unit = c->pmu.unit;
	snap->counters = c->pmu.counters;
	snap->nr_ctxs = 0;

	for (cpu = 0; cpu < nr_cpu_ids; cpu++) {
		struct pms_snap_cpu *seen = &snap->cpus[cpu];

		*seen = (struct pms_snap_cpu){ .domain = -1, .socket = -1, .ctx = -1 };
		seen->in_mask = mask_has(c->pmu.mask, cpu);
		if (!cpu_possible(cpu))
			continue;
		seen->online = cpu_online(cpu);
		seen->domain = pms_hardware_domain(cpu, snap->unit);
		seen->socket = topology_physical_package_id(cpu);
		seen->ctx = take_context(c, cpu);
	}
}

int pms_snapshot_each(const struct pms_driver *driver,
		      void (*visit)(const struct pms_snapshot *snap, void *data), void *data)
{
	struct camera c = { .driver = driver, .snap.nr_cpus = nr_cpu_ids };
	int err = -ENOMEM;

	c.snap.cpus = kvcalloc(nr_cpu_ids, sizeof(*c.snap.cpus), GFP_KERNEL);
	c.snap.ctxs = kvcalloc(nr_cpu_ids, sizeof(*c.snap.ctxs), GFP_KERNEL);
	c.addresses = kvcalloc(nr_cpu_ids, sizeof(*c.addresses), GFP_KERNEL);
	if (!c.snap.cpus || !c.snap.ctxs || !c.addresses)
		goto out;

	err = -EAGAIN;
	if (!pms_driver_is_live(driver))
		goto out;
	cpus_read_lock();
	while (pms_driver_next_pmu(driver, &c.pmu)) {
		take_pmu(&c);
		visit(&c.snap, data);
		cond_resched();
	}
	cpus_read_unlock();
	if (pms_driver_is_live(driver))
		err = 0;
out:
	kvfree(c.addresses);
	kvfree(c.snap.ctxs);
	kvfree(c.snap.cpus);
	return err;
}
