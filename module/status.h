/* SPDX-License-Identifier: GPL-2.0 */
/* debugfs pmuscope/status: for each part, whether it is attached, and if not, why. */
#ifndef PMS_STATUS_H
#define PMS_STATUS_H

/* The parts must be up. The file goes with the directory. */
void pms_status_init(void);

#endif
