// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/slab.h>

#include "kernel/probes.h"

struct pms_probe_slot {
	struct kretprobe probe;
	char symbol[PMS_SYMBOL_LEN];
};

/* Covers every set. It nests inside tracepoints_mutex and outside cpus_read_lock(). */
static DEFINE_MUTEX(lock);

static void release(struct pms_probes *probes)
{
	BUILD_BUG_ON(offsetof(struct kretprobe, kp));
	if (probes->table[0].hit)
		unregister_kprobes(probes->registered, probes->nr_registered);
	else
		unregister_kretprobes((struct kretprobe **)probes->registered,
				      probes->nr_registered);
	kfree(probes->registered);
	kfree(probes->slots);
	probes->registered = NULL;
	probes->slots = NULL;
	probes->nr_registered = 0;
}

static int add_probe(struct pms_probes *probes, unsigned int index, const struct module *mod)
{
	const struct pms_probe *row = &probes->table[index];
	struct pms_probe_slot *slot = &probes->slots[index];
	int err;

	pms_symbol_qualify(slot->symbol, mod, row->symbol);
	slot->probe.kp.symbol_name = slot->symbol;
	slot->probe.kp.flags = probes->users ? 0 : KPROBE_FLAG_DISABLED;
	slot->probe.kp.pre_handler = row->hit;
	slot->probe.entry_handler = row->enter;
	slot->probe.handler = row->leave;
	slot->probe.data_size = row->data_size;
	slot->probe.maxactive = probes->max_active;

	probes->failed = row->symbol;
	err = row->hit ? register_kprobe(&slot->probe.kp) : register_kretprobe(&slot->probe);
	if (!err)
		probes->registered[probes->nr_registered++] = &slot->probe.kp;
	return err == -ENOENT && row->optional ? 0 : err;
}

int pms_probes_install(struct pms_probes *probes, const struct module *mod)
{
	unsigned int i;
	int err;

	mutex_lock(&lock);
	probes->slots = kcalloc(probes->count, sizeof(*probes->slots), GFP_KERNEL);
	probes->registered = kcalloc(probes->count, sizeof(*probes->registered), GFP_KERNEL);
	err = probes->slots && probes->registered ? 0 : -ENOMEM;
	for (i = 0; !err && i < probes->count; i++)
		err = add_probe(probes, i, mod);
	if (err)
		release(probes);
	mutex_unlock(&lock);
	return err;
}

void pms_probes_remove(struct pms_probes *probes)
{
	mutex_lock(&lock);
	release(probes);
	mutex_unlock(&lock);
}

static void disarm(struct pms_probes *probes, unsigned int count)
{
	while (count--)
		disable_kprobe(probes->registered[count]);
}

int pms_probes_get(struct pms_probes *probes)
{
	unsigned int i;
	int err = 0;

	mutex_lock(&lock);
	for (i = 0; !probes->users && !err && i < probes->nr_registered; i++)
		if (!kprobe_gone(probes->registered[i]))
			err = enable_kprobe(probes->registered[i]);
	if (err)
		disarm(probes, i);
	else
		probes->users++;
	mutex_unlock(&lock);
	return err;
}

void pms_probes_put(struct pms_probes *probes)
{
	mutex_lock(&lock);
	if (!--probes->users)
		disarm(probes, probes->nr_registered);
	mutex_unlock(&lock);
}

unsigned long pms_probes_missed(const struct pms_probes *probes)
{
	unsigned long missed = 0;
	unsigned int i;

	mutex_lock(&lock);
	for (i = 0; probes->slots && i < probes->count; i++)
		missed += probes->slots[i].probe.nmissed + probes->slots[i].probe.kp.nmissed;
	mutex_unlock(&lock);
	return missed;
}
