// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>
#include <linux/kernel.h>

#include "kernel/cause.h"
#include "kernel/types.h"

bool pms_cause_set(struct pms_cause *cause, const char *id, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(cause->detail, sizeof(cause->detail), fmt, args);
	va_end(args);
	cause->id = id;
	return false;
}

static bool no_memory(struct pms_cause *cause)
{
	return pms_cause_set(cause, "no-memory",
			     "the kernel is out of memory; load pmuscope again");
}

bool pms_cause_btf(struct pms_cause *cause, const char *file, int err)
{
	if (err == -ENOMEM)
		return no_memory(cause);
	return pms_cause_set(cause, "btf-missing",
			     "cannot read BTF from " PMS_TYPES_DIR "%s (%pe); the kernel needs %s",
			     file, ERR_PTR(err),
			     strcmp(file, "vmlinux") ? "CONFIG_DEBUG_INFO_BTF_MODULES" :
						       "CONFIG_DEBUG_INFO_BTF");
}

bool pms_cause_probe(struct pms_cause *cause, const char *what, int err)
{
	if (err == -ENOMEM)
		return no_memory(cause);
	return pms_cause_set(cause, "probe-failed", "cannot probe %s (%pe)%s", what, ERR_PTR(err),
			     IS_ENABLED(CONFIG_KRETPROBES) ? "" :
							     "; the kernel needs CONFIG_KRETPROBES");
}

void pms_cause_show(struct seq_file *m, const char *part, const struct pms_cause *cause)
{
	seq_printf(m, "%s: detached cause=%s detail=%s\n", part, cause->id, cause->detail);
}
