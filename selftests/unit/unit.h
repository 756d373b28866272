/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNIT_H
#define UNIT_H

#include <setjmp.h>
#include <stdint.h>

#include "userspace.h"

/* It needs the headers above. */
#include <cmocka.h>

#endif
