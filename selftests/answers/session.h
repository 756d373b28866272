/* SPDX-License-Identifier: GPL-2.0 */
/* Running "pmuscope why", and reading what it says. */
#ifndef SESSION_H
#define SESSION_H

#include <json-c/json.h>
#include <sys/types.h>

#include "scope.h"

#define SYSCTL(name)	"/proc/sys/kernel/" name

#define NEED_PERF()	NEED(!system("command -v perf >/dev/null"), "perf is not on PATH")

/* The lines of JSON in @text, as an array. Anything else in it fails the test. */
json_object *parse_lines(const char *text);

/* Those of @lines whose @key has @value. only() fails the test unless there is just one. */
json_object *with(json_object *lines, const char *key, const char *value);
json_object *with_pid(json_object *lines, long pid);
json_object *only(json_object *lines);
int count_of(json_object *lines);

/* A member as text: a string's contents, or else its JSON. "(absent)" if there is none. */
const char *text_of(json_object *line, const char *key);
long number_of(json_object *line, const char *key);
json_object *member(json_object *line, const char *key);

/* Whether the member has @part in it. If not, shows the line. */
bool says(json_object *line, const char *key, const char *part);

/* A run of "pmuscope why --json" beside the test. */
struct session {
	pid_t pid;
	int control, ack, output;
	int status;
};

/* Returns once it records. @wrapper goes before the command, and @arguments after it. */
struct session start_why(const char *wrapper, const char *arguments);
void tell_why(const struct session *session, const char *command);

/* All that it has written so far. Finishing waits for its end, and stopping asks for that. */
json_object *findings(const struct session *session);
json_object *finish_why(struct session *session);
json_object *stop_why(struct session *session);

/* A path to the program "subject" that any user can run. */
char *helper_path(void);

/* Calls perf_event_open() with a frequency of @hz, and returns the errno. */
int refuse(unsigned long long hz);

/* Has seccomp answer the calling thread's perf_event_open() with @action. */
void forbid_perf(unsigned int action);

/* Runs @harness with the module loaded, which is too slow to do for each test. */
int run_with_module(int (*harness)(int argc, char **argv), int argc, char **argv);

#endif
