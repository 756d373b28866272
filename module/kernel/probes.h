/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of probes, installed whole or not at all. All rows of one have @hit, or none. */
#ifndef PMS_PROBES_H
#define PMS_PROBES_H

#include <linux/kprobes.h>

#include "kernel/symbols.h"

struct pms_probe {
	const char *symbol;
	kretprobe_handler_t enter;	/* non-zero skips @leave */
	kretprobe_handler_t leave;
	size_t data_size;
	bool optional;			/* some kernels have no such function */
	kprobe_pre_handler_t hit;	/* for NMIs, in place of the two above */
};

struct pms_probe_slot;

/* A set is armed while it is installed and has users. Every call sleeps. */
struct pms_probes {
	const struct pms_probe *table;
	unsigned int count;
	unsigned int max_active;	/* calls of one function in flight at once */
	unsigned int users;

	struct pms_probe_slot *slots;
	struct kprobe **registered;
	unsigned int nr_registered;
	const char *failed;		/* the symbol behind the last error */
};

/* Probes functions of @mod, or of the kernel if NULL. */
int pms_probes_install(struct pms_probes *probes, const struct module *mod);

/* No handler runs once this returns. Harmless on a set that is not installed. */
void pms_probes_remove(struct pms_probes *probes);

/* Safe in a tracepoint's callbacks, also before the module's init and after its exit. */
int pms_probes_get(struct pms_probes *probes);
void pms_probes_put(struct pms_probes *probes);

unsigned long pms_probes_missed(const struct pms_probes *probes);

#endif
