// SPDX-License-Identifier: GPL-2.0
/* A call that seccomp stops never reaches perf, so the module has nothing to say of it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <tracefs.h>

#include "answer.h"
#include "pidns.h"
#include "seccomp.h"

#define DEATH \
	"the command ended as by SIGSYS, which a seccomp filter sends for a call that it " \
	"forbids; that call never ran, and may have been perf_event_open"
#define FIX \
	"allow perf_event_open in the filter: in the container's seccomp profile, or in the " \
	"service's SystemCallFilter="

/* ftrace remembers the names of the last tasks that it has recorded. */
static void recall_name(struct process *process, long tid)
{
	char *names = tracefs_instance_file_read(NULL, "saved_cmdlines", NULL), *rest = names;

	while (rest) {
		char *name, *line = strsep(&rest, "\n");

		if (strtol(line, &name, 10) == tid && *name == ' ')
			snprintf(process->comm, sizeof(process->comm), "%s", name + 1);
	}
	free(names);
}

/* The name may have newlines of its own, before the one that ends the file. */
static bool read_name(struct process *process, long tid)
{
	char path[64], name[COMM_SIZE];
	size_t length;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%ld/comm", tid);
	file = fopen(path, "re");
	if (!file)
		return false;
	length = fread(name, 1, sizeof(name), file);
	fclose(file);
	if (length)
		snprintf(process->comm, sizeof(process->comm), "%.*s", (int)length - 1, name);
	return length;
}

static void identify(struct process *process, long tid, const struct pidns *ns)
{
	long tgid = ns->is_first ? process_status(tid, "Tgid:") : -1;

	process->global_pid = tgid > 0 ? tgid : tid;
	process->pid = pidns_local(ns, process->global_pid, "");
	if (tgid <= 0 || !read_name(process, tid))
		recall_name(process, tid);
}

bool seccomp_explain_call(struct answer *answer, long tid, long result, const struct pidns *ns)
{
	/* Before it sends SIGSYS, seccomp puts the call's number back where the result goes. */
	bool signalled = result == SYS_perf_event_open;

	if ((result >= 0 && !signalled) || (ns->is_first && !process_status(tid, "Seccomp:")))
		return false;
	*answer = (struct answer){
		.caller		= { .comm = "[unknown]", .uid = -1 },
		.call		= "perf_event_open",
		.error		= signalled ? 0 : -result,
		.reason		= "seccomp",
		.certainty	= "inferred",
		.fix		= FIX,
		.cpu		= -1,
	};
	snprintf(answer->detail, sizeof(answer->detail), "a seccomp filter %s, %s",
		 signalled ? "answered the call with SIGSYS" : "made up this error",
		 "so the call never reached perf; no sysctl or event attribute will change that");
	identify(&answer->caller, tid, ns);
	return true;
}

void seccomp_explain_death(struct answer *answer, const char *name)
{
	*answer = (struct answer){
		.caller.uid	= -1,
		.call		= "unknown",
		.reason		= "seccomp",
		.certainty	= "unknown",
		.detail		= DEATH,
		.fix		= "look for syscall=298 in the audit log; if it is there, " FIX,
		.cpu		= -1,
	};
	snprintf(answer->caller.comm, sizeof(answer->caller.comm), "%s", basename(name));
}
