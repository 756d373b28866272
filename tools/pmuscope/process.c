// SPDX-License-Identifier: GPL-2.0
/* What /proc says of a process, and how it is named in text and in JSON. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output.h"
#include "process.h"

long process_status(long tid, const char *key)
{
	char line[256];
	long number = -1;
	FILE *status;

	snprintf(line, sizeof(line), "/proc/%ld/status", tid);
	status = fopen(line, "re");
	if (!status)
		return -1;
	while (number < 0 && fgets(line, sizeof(line), status))
		if (!strncmp(line, key, strlen(key)))
			number = strtol(line + strlen(key), NULL, 10);
	fclose(status);
	return number;
}

bool process_descends_from_us(const struct process *process)
{
	long pid = process->pid;

	while (pid > 0 && pid != getpid())
		pid = process_status(pid, "PPid:");
	return pid > 0;
}

/* The module escapes brackets, so no task can pass for it. */
bool process_is_kernel(const struct process *process)
{
	return !process->global_pid && !strcmp(process->comm, "[kernel]");
}

char *process_spell(const struct process *process)
{
	if (process->pid)
		return memory_printf("%s[%ld]", process->comm, process->pid);
	if (process->global_pid)
		return memory_printf("%s[host pid %ld]", process->comm, process->global_pid);
	return memory_printf("%s", process_is_kernel(process) ? "the kernel" : process->comm);
}

void process_json(struct json_object *object, const struct process *process)
{
	output_json_text(object, "comm", process->comm);
	output_json_known(object, "pid", process->pid, process->pid);
}
