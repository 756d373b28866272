/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of entry and return probes, installed whole or not at all. */
#ifndef PMS_PROBES_H
#define PMS_PROBES_H

#include <linux/kprobes.h>

#include "kernel/symbols.h"

struct pms_probe {
	const char *symbol;
	kretprobe_handler_t enter;	/* non-zero skips @leave */
	kretprobe_handler_t leave;
	size_t data_size;
};

struct pms_probe_slot;

/* The caller serialises the calls on one set. All of them sleep. */
struct pms_probes {
	const struct pms_probe *table;
	unsigned int count;
	unsigned int max_active;	/* calls of one function in flight at once */

	struct pms_probe_slot *slots;
	struct kretprobe **registered;
	const char *failed;		/* the symbol behind the last error */
	bool armed;
};

/* Registers the probes disarmed, on functions of @mod, or of the kernel if NULL. */
int pms_probes_install(struct pms_probes *probes, const struct module *mod);

/* No handler runs once this returns. Harmless on a set that is not installed. */
void pms_probes_remove(struct pms_probes *probes);

int pms_probes_arm(struct pms_probes *probes, bool on);
unsigned long pms_probes_missed(const struct pms_probes *probes);

#endif
