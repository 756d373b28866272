// SPDX-License-Identifier: GPL-2.0
/* Lists of CPUs. */
#include <ctype.h>
#include <json.h>
#include <stdlib.h>

#include "cpulist.h"
#include "memory.h"

/* Eight times the largest NR_CPUS of x86. */
#define MAX_CPUS	65536

/* Returns -1 unless a CPU's number is at the cursor. */
static long take_cpu(const char **cursor)
{
	char *end;
	long cpu;

	if (!isdigit((unsigned char)**cursor))
		return -1;
	cpu = strtol(*cursor, &end, 10);
	*cursor = end;
	return cpu < MAX_CPUS ? cpu : -1;
}

/* Also appends each CPU to @array, if there is one. */
static bool walk(const char *list, struct json_object *array)
{
	long cpu, last = -1;

	if (!*list)
		return true;
	for (;; list++) {
		cpu = take_cpu(&list);
		if (cpu <= last)
			return false;
		last = cpu;
		if (*list == '-') {
			list++;
			last = take_cpu(&list);
			if (last < cpu)
				return false;
		}
		for (; array && cpu <= last; cpu++)
			if (json_object_array_add(array, memory_check(json_object_new_int64(cpu))))
				memory_check(NULL);
		if (*list != ',')
			return !*list;
	}
}

bool cpulist_valid(const char *list)
{
	return walk(list, NULL);
}

struct json_object *cpulist_json(const char *list)
{
	struct json_object *array = memory_check(json_object_new_array());

	walk(list, array);
	return array;
}
