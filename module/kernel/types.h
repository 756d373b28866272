/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's types, from /sys/kernel/btf. Everything here sleeps. */
#ifndef PMS_TYPES_H
#define PMS_TYPES_H

#include "kernel/btf.h"

#define PMS_TYPES_DIR "/sys/kernel/btf/"

/*
 * The kernel's own BTF takes megabytes, so it is read when first asked for and
 * kept only until the last holder lets go. pms_types_kernel() needs a hold,
 * and returns an ERR_PTR() on failure.
 */
void pms_types_hold(void);
void pms_types_release(void);
const struct pms_btf *pms_types_kernel(void);

struct pms_types {
	struct pms_btf btf;
	void *data;
};

int pms_types_load(struct pms_types *types, const char *name, const struct pms_btf *base);
void pms_types_free(struct pms_types *types);

#endif
