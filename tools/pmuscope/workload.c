// SPDX-License-Identifier: GPL-2.0
/* Runs the user's command, as the user. */
#include <ctype.h>
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "output.h"
#include "workload.h"

static const struct passwd *find_user(const char *user)
{
	char *end;
	unsigned long uid = strtoul(user, &end, 10);

	if (isdigit((unsigned char)*user) && !*end && uid == (uid_t)uid)
		return getpwuid(uid);
	return getpwnam(user);
}

static int unknown_user(const char *user)
{
	return output_problem("usage", "unknown user '%s'; name one with --user", user);
}

int workload_check_user(const char *user)
{
	return user && !find_user(user) ? unknown_user(user) : 0;
}

static bool become(const struct passwd *user)
{
	return !initgroups(user->pw_name, user->pw_gid) && !setgid(user->pw_gid) &&
	       !setuid(user->pw_uid) && !setenv("HOME", user->pw_dir, 1) &&
	       !setenv("USER", user->pw_name, 1) && !setenv("LOGNAME", user->pw_name, 1);
}

/* Returns only on failure, having sent errno through @gate. */
static int child(int gate, char **argv, const struct passwd *user, const sigset_t *mask)
{
	int error;
	char go;

	if (read(gate, &go, 1) != 1)
		return STATUS_CANNOT_RUN;
	signal(SIGPIPE, SIG_DFL);
	sigprocmask(SIG_SETMASK, mask, NULL);
	if (!user || become(user))
		execvp(argv[0], argv);
	error = errno;
	send(gate, &error, sizeof(error), MSG_NOSIGNAL);
	return error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

static int cannot_run(const struct workload *workload, int error)
{
	return output_problem("command", "cannot run '%s': %s; check what follows '--'",
			      workload->name, strerror(error));
}

int workload_prepare(struct workload *workload, char **argv, const char *user,
		     const sigset_t *mask)
{
	const struct passwd *account = NULL;
	int ends[2], err;
	pid_t pid;

	*workload = (struct workload){ .name = argv[0], .gate = -1 };
	if (!user && !geteuid())
		user = getenv("SUDO_UID");
	if (user) {
		account = find_user(user);
		if (!account)
			return unknown_user(user);
	}

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return cannot_run(workload, errno);
	pid = fork();
	if (!pid) {
		close(ends[0]);
		_exit(child(ends[1], argv, account, mask));
	}
	err = pid < 0 ? cannot_run(workload, errno) : 0;
	close(ends[1]);
	workload->gate = ends[0];
	workload->pid = err ? 0 : pid;
	return err;
}

void workload_start(struct workload *workload)
{
	int error;

	if (!workload->pid)
		return;
	/* A successful exec closes the other end. */
	if (write(workload->gate, "", 1) == 1 &&
	    read(workload->gate, &error, sizeof(error)) == sizeof(error))
		cannot_run(workload, error);
}

void workload_signal(const struct workload *workload, int signal)
{
	if (workload->pid)
		kill(workload->pid, signal);
}

bool workload_reap(struct workload *workload)
{
	int status;

	if (!workload->pid || waitpid(workload->pid, &status, WNOHANG) != workload->pid)
		return false;
	workload->pid = 0;
	workload->status = WIFSIGNALED(status) ? STATUS_SIGNAL + WTERMSIG(status) :
						 WEXITSTATUS(status);
	return true;
}

void workload_release(struct workload *workload)
{
	workload_signal(workload, SIGKILL);
	if (workload->pid)
		waitpid(workload->pid, NULL, 0);
	if (workload->name && workload->gate >= 0)
		close(workload->gate);
}
