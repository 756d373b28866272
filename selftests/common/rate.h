/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's limit on the sample rate. */
#ifndef RATE_H
#define RATE_H

#include "files.h"

#define MAX_RATE	SYSCTL("perf_event_max_sample_rate")
#define TIME_PERCENT	SYSCTL("perf_cpu_time_max_percent")

/*
 * The kernel lowers the limit after any slow NMI, and in the lab the watchdog's are slow
 * enough. This stops that until undo_all(), and returns the limit. It cannot be written
 * meanwhile.
 */
long freeze_max_rate(void);

#endif
