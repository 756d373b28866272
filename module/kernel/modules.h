/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMS_MODULES_H
#define PMS_MODULES_H

#include <linux/module.h>

/* The first live module that @wanted accepts, with a reference taken, or NULL. */
struct module *pms_module_get(bool (*wanted)(const struct module *mod));

#endif
