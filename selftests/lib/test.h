/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LIB_TEST_H
#define LIB_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* It needs the headers above. */
#include <cmocka.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))

#endif
