// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/seq_file.h>

#include "kernel/debugfs.h"
#include "pmi/pmi.h"
#include "status.h"
#include "uncore/uncore.h"
#include "why/why.h"

static int status_show(struct seq_file *m, void *unused)
{
	pms_uncore_status(m);
	pms_why_status(m);
	pms_pmi_status(m);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(status);

void pms_status_init(void)
{
	pms_debugfs_add("status", &status_fops);
}
