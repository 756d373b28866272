/* SPDX-License-Identifier: GPL-2.0 */
/* The pmi part: whose counter raised each NMI. */
#ifndef PMS_PMI_H
#define PMS_PMI_H

#include <linux/seq_file.h>

/* A failure shows in the status. */
void pms_pmi_init(void);
void pms_pmi_exit(void);

/* Waits until the probes are as the tracepoint's users have asked. */
void pms_pmi_status(struct seq_file *m);

/* The tracepoint's callbacks. */
int pms_pmi_get(void);
void pms_pmi_put(void);

#endif
