// SPDX-License-Identifier: GPL-2.0
/* One form for the module's answers, whether they come from a tracepoint or from its list. */
#include <stdio.h>
#include <string.h>

#include "answer.h"
#include "listing.h"
#include "pidns.h"
#include "sample.h"

static void copy(char *to, size_t size, const char *text)
{
	to[size - 1] = '\0';
	memccpy(to, text, '\0', size - 1);
}

void answer_from_sample(struct answer *answer, const struct sample *sample,
			const struct pidns *ns)
{
	const char *pids = sample_text(sample, "pids"), *pmu = sample_text(sample, "pmu");
	struct process *caller = &answer->caller;

	copy(caller->comm, sizeof(caller->comm), sample_text(sample, "comm"));
	caller->uid = sample_number(sample, "uid");
	caller->global_pid = sample_number(sample, "pid");
	caller->pid = pidns_local(ns, caller->global_pid, pids);
	answer->inner_pid = pidns_innermost(pids);
	if (answer->inner_pid == caller->pid)
		answer->inner_pid = 0;

	copy(answer->call, sizeof(answer->call), sample_text(sample, "call"));
	copy(answer->reason, sizeof(answer->reason), sample_text(sample, "reason"));
	copy(answer->certainty, sizeof(answer->certainty), sample_text(sample, "certainty"));
	copy(answer->detail, sizeof(answer->detail), sample_text(sample, "detail"));
	copy(answer->fix, sizeof(answer->fix), sample_text(sample, "fix"));
	copy(answer->rivals, sizeof(answer->rivals), sample_text(sample, "holders"));
	answer->error = sample_number(sample, "errno");
	answer->cpu = sample_number(sample, "cpu");
	answer->event = sample_number(sample, "event");

	/* Before a PMU is reached, the request may not even have been readable. */
	answer->label[0] = '\0';
	if (*pmu)
		label_event(answer->label, pmu, sample_number(sample, "type"),
			    sample_number(sample, "config"), sample_text(sample, "name"));
}

void answer_from_event(struct answer *answer, const struct open_event *event,
		       const struct process *holder)
{
	*answer = (struct answer){
		.caller = *holder, .call = "read", .cpu = event->cpu, .event = event->id,
	};
	copy(answer->reason, sizeof(answer->reason), event->stall);
	copy(answer->certainty, sizeof(answer->certainty), event->certainty);
	copy(answer->detail, sizeof(answer->detail), event->detail);
	copy(answer->fix, sizeof(answer->fix), event->fix);
	copy(answer->label, sizeof(answer->label), event->label);
	if (event->nr_descriptors)
		copy(answer->rivals, sizeof(answer->rivals), event->descriptors->rivals);
}

bool answer_is_unused(const struct answer *answer)
{
	return !strcmp(answer->reason, "never-enabled") || !strcmp(answer->reason, "no-exec") ||
	       !strcmp(answer->reason, "leader-never-enabled");
}
