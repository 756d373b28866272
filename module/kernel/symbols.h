/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMS_SYMBOLS_H
#define PMS_SYMBOLS_H

#include <linux/module.h>

#define PMS_SYMBOL_LEN	(MODULE_NAME_LEN + 64)

struct pms_symbol {
	unsigned long addr;
	unsigned long size;	/* at most: some kernels overstate a module's variables */
};

/* Writes the name by which kprobes know @name of @mod, or of the kernel if NULL. */
void pms_symbol_qualify(char qualified[PMS_SYMBOL_LEN], const struct module *mod,
			const char *name);

/* Finds a variable, static or not. Sleeps. */
int pms_symbol_find(const struct module *mod, const char *name, struct pms_symbol *symbol);

bool pms_symbol_has_prefix(unsigned long addr, const char *prefix);

#endif
