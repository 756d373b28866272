/* SPDX-License-Identifier: GPL-2.0 */
/* Why a part of the module is detached: an id for programs, and a sentence for people. */
#ifndef PMS_CAUSE_H
#define PMS_CAUSE_H

#include <linux/seq_file.h>

struct pms_cause {
	const char *id;		/* NULL until one is set */
	char detail[256];
};

/* These return false, so that a step that fails can end with them. */
__printf(3, 4) bool pms_cause_set(struct pms_cause *cause, const char *id, const char *fmt, ...);
bool pms_cause_btf(struct pms_cause *cause, const char *file, int err);
bool pms_cause_probe(struct pms_cause *cause, const char *what, int err);

/* The part's line in the status file. */
void pms_cause_show(struct seq_file *m, const char *part, const struct pms_cause *cause);

#endif
