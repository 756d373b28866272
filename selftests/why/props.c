// SPDX-License-Identifier: GPL-2.0
#include "files.h"
#include "props.h"

struct props props;

char *security_file(const char *name)
{
	return format("/proc/self/fd/%ld/%s", props.securityfs, name);
}
