/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMS_UNIT_H
#define PMS_UNIT_H

#define PMS_NAME_LEN	16	/* of a PMU */

/* The hardware that a PMU counts, in the order of the driver's counter types. */
enum pms_unit {
	PMS_UNIT_NODE,		/* northbridge or data fabric */
	PMS_UNIT_CACHE,		/* last level cache */
	PMS_UNIT_UMC,		/* a memory controller of one node */
	PMS_UNITS
};

static inline const char *pms_unit_name(enum pms_unit unit)
{
	return unit == PMS_UNIT_NODE ? "node" : unit == PMS_UNIT_CACHE ? "cache" : "umc";
}

#endif
