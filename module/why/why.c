// SPDX-License-Identifier: GPL-2.0
#include "kernel/contexts.h"
#include "kernel/debugfs.h"
#include "kernel/types.h"
#include "why/events.h"
#include "why/gather.h"
#include "why/why.h"

static const char *cause, *missing;
static int failure;

DEFINE_SHOW_ATTRIBUTE(pms_events);

/* Returns 0 or an error, with cause and missing set. */
static int attach(void)
{
	int err = PTR_ERR_OR_ZERO(pms_types_kernel());

	cause = "btf-missing";
	missing = PMS_TYPES_DIR "vmlinux";
	if (err)
		return err;

	cause = "unknown-layout";
	missing = pms_gather_init();
	if (missing)
		return -EPROTO;

	cause = "probe-failed";
	missing = "software event";
	err = pms_contexts_locate();
	if (err)
		return err;
	pms_debugfs_add("events", &pms_events_fops);

	err = pms_probes_install(&pms_why_probes, NULL);
	missing = pms_why_probes.failed;
	return err;
}

void pms_why_init(void)
{
	failure = attach();
}

void pms_why_exit(void)
{
	pms_probes_remove(&pms_why_probes);
}

void pms_why_status(struct seq_file *m)
{
	if (failure == -ENOMEM)
		seq_puts(m, "why: detached cause=no-memory detail=the kernel is out of memory; load pmuscope again\n");
	else if (failure)
		seq_printf(m, "why: detached cause=%s detail=this kernel offers no usable %s\n",
			   cause, missing);
	else
		seq_printf(m, "why: attached armed=%d missed=%lu\n", !!pms_why_probes.users,
			   pms_calls_missed());
}
