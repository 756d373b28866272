// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/perf_event.h>

#include "kernel/holder.h"
#include "kernel/peek.h"

/* The owner of the kernel's own events: TASK_TOMBSTONE in kernel/events/core.c. */
#define KERNEL_OWNER	(-1UL)

static void set_nobody(struct pms_holder *holder, const char *name)
{
	holder->pid = 0;
	strscpy(holder->comm, name, sizeof(holder->comm));
}

void pms_holder_of_task(struct pms_holder *holder, unsigned long task)
{
	char comm[TASK_COMM_LEN], *out = holder->comm;
	int i;

	if (!pms_peek(comm, task + offsetof(struct task_struct, comm), sizeof(comm)) ||
	    !pms_peek(&holder->pid, task + offsetof(struct task_struct, tgid), sizeof(pid_t))) {
		set_nobody(holder, "[unknown]");
		return;
	}

	for (i = 0; i < sizeof(comm) - 1 && comm[i]; i++) {
		u8 c = comm[i];

		if (isascii(c) && (isalnum(c) || strchr("._/-", c)))
			*out++ = c;
		else
			out += sprintf(out, "\\x%02x", c);
	}
	*out = '\0';
}

void pms_holder_of_event(struct pms_holder *holder, unsigned long event)
{
	unsigned long parent = pms_peek_pointer(event + offsetof(struct perf_event, parent));
	unsigned long owner;

	/* An inherited event belongs to whoever opened its parent. */
	if (!pms_peek(&owner, (parent ?: event) + offsetof(struct perf_event, owner),
		      sizeof(owner)))
		set_nobody(holder, "[unknown]");
	else if (owner == KERNEL_OWNER)
		set_nobody(holder, "[kernel]");
	else if (!owner)
		set_nobody(holder, "[nobody]");
	else
		pms_holder_of_task(holder, owner);
}
