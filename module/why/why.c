// SPDX-License-Identifier: GPL-2.0
#include "kernel/debugfs.h"
#include "kernel/types.h"
#include "why/calls.h"
#include "why/events.h"
#include "why/gather.h"

static const char *cause, *missing;

DEFINE_SHOW_ATTRIBUTE(pms_events);

void pms_why_init(void)
{
	cause = "btf-missing";
	missing = PMS_TYPES_DIR "vmlinux";
	if (IS_ERR(pms_types_kernel()))
		return;

	cause = "unknown-layout";
	missing = pms_gather_init();
	if (missing)
		return;
	pms_debugfs_add("events", &pms_events_fops);

	cause = pms_probes_install(&pms_why_probes, NULL) ? "probe-failed" : NULL;
	missing = pms_why_probes.failed ?: "memory";
}

void pms_why_exit(void)
{
	pms_probes_remove(&pms_why_probes);
}

void pms_why_status(struct seq_file *m)
{
	if (cause)
		seq_printf(m, "why: detached cause=%s detail=this kernel offers no usable %s\n",
			   cause, missing);
	else
		seq_printf(m, "why: attached armed=%d missed=%lu\n", !!pms_why_probes.users,
			   pms_calls_missed());
}
