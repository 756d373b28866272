/* SPDX-License-Identifier: GPL-2.0 */
/* Loading pmuscope and listening to it. undo_all() reverses all of it. */
#ifndef SCOPE_H
#define SCOPE_H

#include "files.h"
#include "needs.h"
#include "pmus.h"
#include "records.h"
#include "undo.h"

#define DEBUGFS	"/sys/kernel/debug"
#define TRACEFS	"/sys/kernel/tracing"

#define NEED_MODULE()								\
	do {									\
		NEED_ROOT();							\
		NEED(getenv("PMUSCOPE_KO"), "PMUSCOPE_KO must name pmuscope.ko"); \
	} while (0)

#define NEED_PMUS(pmus)								\
	do {									\
		find_pmus(pmus);						\
		NEED((pmus)->count, "no AMD uncore PMU; try modprobe amd-uncore"); \
	} while (0)

/* Both return 0 or an errno, and leave nothing to undo_all(). */
int load_module(const char *path, const char *args);
int unload_module(const char *name);

/* A module's name is not its file's, but it is the newest in /proc/modules. */
char *newest_module(void);

/* try_insmod() returns 0 or an errno. */
int try_insmod(const char *path, const char *args);
void insmod(const char *path, const char *args);
void rmmod(const char *name);

/* A copy that is loaded already makes way, and comes back afterwards. */
void load_pmuscope(const char *args);

/* A module of fixtures/. */
void load_fixture(const char *name, const char *args);

/* The variant of the driver that the lab built as amd_uncore_@variant.ko. */
char *driver_file(const char *variant);
void load_driver(const char *variant);
void unload_driver(void);

/* A file of debugfs pmuscope/. */
char *scope_file(const char *name);

/* Whether pmuscope says now that @pmu breaks @rule. NULL stands for any PMU. */
bool is_reported(const char *rule, const char *pmu);

/* The same from "pmuscope check", which must agree with its own exit status. */
bool check_finds(const char *rule, const char *pmu);

/* Returns the directory of a new trace instance, with no event enabled. */
char *new_instance(void);
void remove_instance(const char *instance);
void enable_event(const char *instance, const char *event);

/* An instance with each of the events whose names start with @prefix. */
char *trace_events(const char *prefix);

/* The events since the last call whose names start with @prefix, as "name: fields". */
char *take_trace_of(const char *instance, const char *prefix);

/* The same for the uncore driver's events. */
char *take_trace(const char *instance);

/* The same through a descriptor, which must be closed before the instance can go. */
int open_trace(const char *instance);
char *read_trace(int trace, const char *prefix);

/* Whether @text has such an address in hex. Neither @except nor -1 counts. */
bool has_kernel_address(const char *text, unsigned long except);

/* The kernel's log from now on; take_log() gives pmuscope's lines since the last call. */
int open_log(void);
char *take_log(int log);

/* Hides @path from this process, as if the kernel had no such file. */
void hide(const char *path);

#endif
