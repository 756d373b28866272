/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMS_DEBUGFS_H
#define PMS_DEBUGFS_H

#include <linux/fs.h>

void pms_debugfs_init(void);

/* Removes every file, and waits for their readers. */
void pms_debugfs_exit(void);

void pms_debugfs_add(const char *name, const struct file_operations *fops);

#endif
