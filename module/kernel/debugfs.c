// SPDX-License-Identifier: GPL-2.0
#include <linux/debugfs.h>

#include "kernel/debugfs.h"

static struct dentry *directory;

void pms_debugfs_init(void)
{
	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
}

void pms_debugfs_exit(void)
{
	debugfs_remove(directory);
}

void pms_debugfs_add(const char *name, const struct file_operations *fops)
{
	/* Under lockdown, a file opens only if nobody may write to it. */
	debugfs_create_file(name, 0400, directory, NULL, fops);
}
