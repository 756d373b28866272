// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "session.h"

json_object *parse_lines(const char *text)
{
	json_object *lines = json_object_new_array();
	json_tokener *parser = json_tokener_new();
	char *rest = format("%s", text);

	json_tokener_set_flags(parser, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
	for (char *line; (line = strtok_r(rest, "\n", &rest));) {
		json_object *object = json_tokener_parse_ex(parser, line, (int)strlen(line) + 1);

		if (!json_object_is_type(object, json_type_object))
			fail("this is no line of JSON: %s", line);
		json_object_array_add(lines, object);
	}
	return lines;
}

int count_of(json_object *lines)
{
	return (int)json_object_array_length(lines);
}

json_object *member(json_object *line, const char *key)
{
	return json_object_object_get(line, key);
}

const char *text_of(json_object *line, const char *key)
{
	json_object *value;

	if (!json_object_object_get_ex(line, key, &value))
		return "(absent)";
	if (json_object_is_type(value, json_type_string))
		return json_object_get_string(value);
	return format("%s", json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN));
}

long number_of(json_object *line, const char *key)
{
	if (!json_object_is_type(member(line, key), json_type_int))
		fail("%s is no number in %s", key, json_object_to_json_string(line));
	return json_object_get_int64(member(line, key));
}

json_object *with(json_object *lines, const char *key, const char *value)
{
	json_object *chosen = json_object_new_array();

	for (int i = 0; i < count_of(lines); i++) {
		json_object *line = json_object_array_get_idx(lines, i);

		if (!strcmp(text_of(line, key), value))
			json_object_array_add(chosen, json_object_get(line));
	}
	json_object_set_userdata(chosen, format("%s=%s among %s", key, value,
						json_object_to_json_string(lines)), NULL);
	return chosen;
}

json_object *with_pid(json_object *lines, long pid)
{
	return with(lines, "pid", format("%ld", pid));
}

json_object *only(json_object *lines)
{
	if (count_of(lines) != 1)
		fail("expected one line, and found %d: %s", count_of(lines),
		     (char *)json_object_get_userdata(lines) ?: json_object_to_json_string(lines));
	return json_object_array_get_idx(lines, 0);
}

bool says(json_object *line, const char *key, const char *part)
{
	if (strstr(text_of(line, key), part))
		return true;
	printf("# no \"%s\" in %s of %s\n", part, key, json_object_to_json_string(line));
	return false;
}

struct session start_why(const char *wrapper, const char *arguments)
{
	struct session session = { .output = memfd_create("why", 0) };
	int control[2], ack[2];

	if (pipe2(control, O_CLOEXEC) || pipe2(ack, O_CLOEXEC))
		fail("pipe: %m");
	session.pid = fork();
	if (!session.pid) {
		char *line = format("exec %s pmuscope why --json -o /dev/fd/%d --control fd:%d,%d",
				    wrapper, session.output, dup(control[0]), dup(ack[1]));

		prctl(PR_SET_PDEATHSIG, SIGKILL);
		execl("/bin/sh", "sh", "-c", format("%s %s 2>/dev/null", line, arguments), NULL);
		_exit(EXIT_FAILURE);
	}
	close(control[0]);
	close(ack[1]);
	session.control = control[1];
	session.ack = ack[0];
	tell_why(&session, "ping");
	return session;
}

void tell_why(const struct session *session, const char *command)
{
	char reply[16];

	if (dprintf(session->control, "%s\n", command) < 0 ||
	    read(session->ack, reply, sizeof(reply)) <= 0)
		fail("pmuscope did not answer \"%s\": %s", command,
		     json_object_to_json_string(findings(session)));
}

json_object *findings(const struct session *session)
{
	return parse_lines(read_text(format("/dev/fd/%d", session->output)));
}

json_object *finish_why(struct session *session)
{
	int status;

	if (waitpid(session->pid, &status, 0) < 0)
		fail("cannot wait for pmuscope: %m");
	session->status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
	return findings(session);
}

json_object *stop_why(struct session *session)
{
	tell_why(session, "stop");
	return finish_why(session);
}

char *helper_path(void)
{
	char *path = format("%s/subject", dirname(realpath("/proc/self/exe", NULL)));
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		fail("cannot open %s: %m", path);
	return format("/proc/self/fd/%d", fd);
}

int refuse(unsigned long long hz)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1, .freq = 1, .sample_freq = hz,
	};
	int fd = open_attr(&attr, 0, -1, -1);

	return fd < 0 ? -fd : close(fd);
}

void forbid_perf(unsigned int action)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof(steps) / sizeof(*steps), steps };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		fail("cannot install a seccomp filter: %m");
}

/* The harness is forked first, so that its tests do not share the loader's steps to undo. */
int run_with_module(int (*harness)(int argc, char **argv), int argc, char **argv)
{
	int gate[2], status;
	pid_t pid;
	char go;

	if (geteuid() || !getenv("PMUSCOPE_KO"))
		return harness(argc, argv);
	if (pipe2(gate, O_CLOEXEC))
		fail("pipe: %m");
	pid = fork();
	if (!pid) {
		close(gate[1]);
		exit(read(gate[0], &go, 1) == 1 ? harness(argc, argv) : EXIT_FAILURE);
	}
	load_pmuscope("");
	if (write(gate[1], "", 1) != 1 || waitpid(pid, &status, 0) != pid)
		fail("cannot run the tests: %m");
	undo_all();
	return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}
