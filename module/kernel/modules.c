// SPDX-License-Identifier: GPL-2.0
#include <linux/pgtable.h>
#include <linux/rculist.h>

#include "kernel/modules.h"

/*
 * find_module() is not exported, but this module is on the list too. The ring
 * also passes through the list's head, the one node that is not in a module.
 */
struct module *pms_module_get(bool (*wanted)(const struct module *mod))
{
	struct module *mod, *found = NULL;

	rcu_read_lock();
	list_for_each_entry_rcu(mod, &THIS_MODULE->list, list) {
		if ((unsigned long)&mod->list < MODULES_VADDR)
			continue;
		if (READ_ONCE(mod->state) == MODULE_STATE_LIVE && wanted(mod) &&
		    try_module_get(mod)) {
			found = mod;
			break;
		}
	}
	rcu_read_unlock();
	return found;
}
