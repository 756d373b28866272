/* SPDX-License-Identifier: GPL-2.0 */
/* Ways to be refused, by perf and by seccomp. */
#ifndef REFUSALS_H
#define REFUSALS_H

#include <sys/syscall.h>

#define TOO_FAST	1000000000

/* Calls perf_event_open() with a frequency of @hz, and returns the errno. */
int refuse(unsigned long long hz);

/* Has seccomp answer the calling thread's system call @number with @action. */
void forbid_call(int number, unsigned int action);
#define forbid_perf(action)	forbid_call(SYS_perf_event_open, action)

#endif
