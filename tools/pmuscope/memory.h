/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_MEMORY_H
#define PMUSCOPE_MEMORY_H

#include <stddef.h>

#define __printf(string, first)	__attribute__((__format__(printf, string, first)))

/* None returns NULL: without memory the command ends, with status 2. */
void *memory_check(void *allocation);
void *memory_resize(void *array, size_t count, size_t size);
__printf(1, 2) char *memory_printf(const char *format, ...);

#endif
