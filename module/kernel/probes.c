// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "kernel/probes.h"

struct pms_probe_slot {
	struct kretprobe probe;
	char symbol[PMS_SYMBOL_LEN];
};

static void release(struct pms_probes *probes, unsigned int registered)
{
	unregister_kretprobes(probes->registered, registered);
	kfree(probes->registered);
	kfree(probes->slots);
	probes->registered = NULL;
	probes->slots = NULL;
	probes->armed = false;
}

int pms_probes_install(struct pms_probes *probes, const struct module *mod)
{
	unsigned int i;

	probes->failed = probes->table[0].symbol;
	probes->slots = kcalloc(probes->count, sizeof(*probes->slots), GFP_KERNEL);
	probes->registered = kcalloc(probes->count, sizeof(*probes->registered), GFP_KERNEL);
	if (!probes->slots || !probes->registered) {
		release(probes, 0);
		return -ENOMEM;
	}

	for (i = 0; i < probes->count; i++) {
		const struct pms_probe *row = &probes->table[i];
		struct pms_probe_slot *slot = &probes->slots[i];
		int err;

		pms_symbol_qualify(slot->symbol, mod, row->symbol);
		slot->probe.kp.symbol_name = slot->symbol;
		slot->probe.kp.flags = KPROBE_FLAG_DISABLED;
		slot->probe.entry_handler = row->enter;
		slot->probe.handler = row->leave;
		slot->probe.data_size = row->data_size;
		slot->probe.maxactive = probes->max_active;
		err = register_kretprobe(&slot->probe);
		if (err) {
			probes->failed = row->symbol;
			release(probes, i);
			return err;
		}
		probes->registered[i] = &slot->probe;
	}
	return 0;
}

void pms_probes_remove(struct pms_probes *probes)
{
	if (probes->slots)
		release(probes, probes->count);
}

static void disarm(struct pms_probes *probes, unsigned int count)
{
	while (count--)
		disable_kretprobe(probes->registered[count]);
	probes->armed = false;
}

int pms_probes_arm(struct pms_probes *probes, bool on)
{
	unsigned int i;

	if (!probes->slots)
		return -ENODEV;
	if (on == probes->armed)
		return 0;
	if (!on) {
		disarm(probes, probes->count);
		return 0;
	}

	for (i = 0; i < probes->count; i++) {
		int err = enable_kretprobe(probes->registered[i]);

		if (err) {
			probes->failed = probes->table[i].symbol;
			disarm(probes, i);
			return err;
		}
	}
	probes->armed = true;
	return 0;
}

unsigned long pms_probes_missed(const struct pms_probes *probes)
{
	unsigned long missed = 0;
	unsigned int i;

	for (i = 0; probes->slots && i < probes->count; i++)
		missed += probes->registered[i]->nmissed + probes->registered[i]->kp.nmissed;
	return missed;
}
