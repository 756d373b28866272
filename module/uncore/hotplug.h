/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMS_HOTPLUG_H
#define PMS_HOTPLUG_H

#include "kernel/probes.h"

/* The driver's four hotplug steps: the only probes that are armed all the time. */
extern struct pms_probes pms_hotplug_probes;

#endif
