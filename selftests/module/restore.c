// SPDX-License-Identifier: GPL-2.0
/* A disruptive test puts everything back, however it ends. */
#include <kselftest_harness.h>

#include "scope.h"

FIXTURE(restore) {
};

FIXTURE_VARIANT(restore) {
	int signal;
};

FIXTURE_VARIANT_ADD(restore, failed) { 0 };
FIXTURE_VARIANT_ADD(restore, interrupted) { SIGINT };
FIXTURE_VARIANT_ADD(restore, killed) { SIGKILL };

FIXTURE_SETUP(restore)
{
	NEED_ROOT();
	NEED_DISRUPTIVE();
}

FIXTURE_TEARDOWN(restore)
{
}

static char *machine_state(void)
{
	return format("%s %s", read_text(CPU_DIR "/online"), read_text(MLOCK_KB));
}

static void disrupt_and_die(int signal)
{
	cpu_set_t online = online_cpus();
	char *before = machine_state();

	setpgrp();
	set_online(last_cpu(&online), false);
	change_text(MLOCK_KB, "1234");
	if (!strcmp(before, machine_state()))
		_exit(KSFT_SKIP);
	if (signal)
		kill(0, signal);
	fail("failing on purpose");
}

TEST_F(restore, cpus_and_sysctls_come_back)
{
	char *before = machine_state();
	pid_t child = fork();
	int status;

	if (!child) {
		signal(SIGINT, SIG_DFL);
		disrupt_and_die(variant->signal);
	}
	ASSERT_EQ(child, waitpid(child, &status, 0));
	ASSERT_EQ(variant->signal ?: W_EXITCODE(EXIT_FAILURE, 0), status);
	for (int tries = 0; tries < 2000 && strcmp(before, machine_state()); tries++)
		usleep(10000);
	EXPECT_STREQ(before, machine_state());
}

TEST_HARNESS_MAIN
