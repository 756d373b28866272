/* SPDX-License-Identifier: GPL-2.0 */
/* The text of the uncore part's debugfs files. */
#ifndef PMS_FILES_H
#define PMS_FILES_H

#include <linux/seq_file.h>

#include "uncore/driver.h"

int pms_files_show_sharing(struct seq_file *m, const struct pms_driver *driver);

#endif
