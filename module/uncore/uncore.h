/* SPDX-License-Identifier: GPL-2.0 */
/* The uncore part: it follows AMD's uncore driver, wherever and whenever that is. */
#ifndef PMS_UNCORE_H
#define PMS_UNCORE_H

#include <linux/seq_file.h>

#include "uncore/counters.h"

/* Not finding the driver is no error: the status then says why. */
int pms_uncore_init(void);

/* The debugfs files and the replays must be gone. */
void pms_uncore_exit(void);

void pms_uncore_status(struct seq_file *m);

#endif
