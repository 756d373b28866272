/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_SECCOMP_H
#define PMUSCOPE_SECCOMP_H

#include <stdbool.h>

struct answer;
struct pidns;

/*
 * The thread with the global id @tid has returned @result from a perf_event_open() that it
 * never entered. False if seccomp cannot have been the cause.
 */
bool seccomp_explain_call(struct answer *answer, long tid, long result, const struct pidns *ns);

/* The user's command, @name, has died of SIGSYS in a call that was not seen. */
void seccomp_explain_death(struct answer *answer, const char *name);

#endif
