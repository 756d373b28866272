/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_CPULIST_H
#define PMUSCOPE_CPULIST_H

#include <stdbool.h>

struct json_object;

/* A list is text in the kernel's form, ascending and perhaps empty: "0-3,8". */
bool cpulist_valid(const char *list);
struct json_object *cpulist_json(const char *list);

#endif
