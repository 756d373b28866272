/* SPDX-License-Identifier: GPL-2.0 */
/* The why part: the reason for each refusal, and for each event that does not count. */
#ifndef PMS_WHY_H
#define PMS_WHY_H

#include <linux/seq_file.h>

#include "why/calls.h"

/* Needs a hold on the kernel's types. A failure shows in the status. */
void pms_why_init(void);
void pms_why_exit(void);
void pms_why_status(struct seq_file *m);

#endif
