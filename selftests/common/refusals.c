// SPDX-License-Identifier: GPL-2.0
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pmus.h"
#include "refusals.h"
#include "undo.h"

int refuse(unsigned long long hz)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1, .freq = 1, .sample_freq = hz,
	};
	int fd = open_attr(&attr, 0, -1, -1);

	return fd < 0 ? -fd : close(fd);
}

void forbid_call(int number, unsigned int action)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof(steps) / sizeof(*steps), steps };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		fail("cannot install a seccomp filter: %m");
}
