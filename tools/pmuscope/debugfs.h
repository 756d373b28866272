/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_DEBUGFS_H
#define PMUSCOPE_DEBUGFS_H

struct debugfs_file {
	char *path;
	char *text;
};

/*
 * Reads the whole of pmuscope/@name below @root, or below the mounted debugfs if
 * @root is NULL. The caller releases @file whether or not that worked.
 */
int debugfs_read(struct debugfs_file *file, const char *root, const char *name);
void debugfs_release(struct debugfs_file *file);

#endif
