// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>
#include <linux/kprobes.h>

#include "kernel/symbols.h"

void pms_symbol_qualify(char qualified[PMS_SYMBOL_LEN], const struct module *mod,
			const char *name)
{
	snprintf(qualified, PMS_SYMBOL_LEN, "%s%s%s", mod ? mod->name : "", mod ? ":" : "", name);
}

/*
 * No look-up by name is exported, but register_kprobe() resolves the name
 * before it refuses to probe data. That is only a side effect, so the address
 * counts only if it leads back to the name.
 */
int pms_symbol_find(const struct module *mod, const char *name, struct pms_symbol *symbol)
{
	char qualified[PMS_SYMBOL_LEN], text[KSYM_SYMBOL_LEN];
	struct kprobe probe = { .symbol_name = qualified, .flags = KPROBE_FLAG_DISABLED };
	size_t length = strlen(name);

	pms_symbol_qualify(qualified, mod, name);
	if (!register_kprobe(&probe)) {
		unregister_kprobe(&probe);
		return -ENOENT;
	}
	if (!probe.addr)
		return -ENOENT;

	symbol->addr = (unsigned long)probe.addr;
	sprint_symbol(text, symbol->addr);
	if (strncmp(text, name, length) || sscanf(text + length, "+0x0/%lx", &symbol->size) != 1)
		return -ENOENT;
	return 0;
}

bool pms_symbol_has_prefix(unsigned long addr, const char *prefix)
{
	char text[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(text, addr);
	return strstarts(text, prefix);
}
