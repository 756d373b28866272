/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_STATUS_H
#define PMUSCOPE_STATUS_H

#include "debugfs.h"

/* The uncore part's line of pmuscope/status. */
struct status {
	struct debugfs_file file;
	const char *layout;
	const char *driver;
	long missed;
	long dropped;
};

/* Fails unless the part is attached. The caller releases @status either way. */
int status_read(struct status *status, const char *debugfs);
void status_release(struct status *status);

/* Fails if the module has missed probe hits or dropped records. */
int status_check_losses(const struct status *status);

#endif
