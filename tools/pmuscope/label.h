/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_LABEL_H
#define PMUSCOPE_LABEL_H

#define LABEL_SIZE	96

/* The event, much as perf would call it. @name is that of a tracepoint or probe, or "". */
void label_event(char label[LABEL_SIZE], const char *pmu, long type, unsigned long config,
		 const char *name);

/* "EINVAL", or the number if it has no name here. */
void label_errno(char label[LABEL_SIZE], long error);

#endif
