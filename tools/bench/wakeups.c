// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the wake-ups of the poll set and of "perf record -p", each watching a process
 * of two threads that sleep for a second. In the second row, one exits after 0.1 s.
 * Exits with 1 if ours wakes more often than threads exit.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pollset.h"
#include "ring.h"

#define THREADS		2
#define LIFE_US		1000000
#define EARLY_US	100000
#define RING_SIZE	(512 << 10)

struct target {
	pid_t tids[THREADS];
	int go[2], report[2];
	useconds_t second_life;
};

static void make_pipe(int *ends)
{
	if (pipe(ends))
		err(2, "cannot make a pipe");
}

/* Sleeps for @life, from the moment that the parent closes its end of the pipe. */
static void live(struct target *target, useconds_t life)
{
	char byte;

	if (read(target->go[0], &byte, 1) == 0)
		usleep(life);
}

static void *second_thread(void *data)
{
	struct target *target = data;
	pid_t tid = gettid();

	if (write(target->report[1], &tid, sizeof(tid)) == sizeof(tid))
		live(target, target->second_life);
	return NULL;
}

static struct target start_target(useconds_t second_life)
{
	struct target target = { .second_life = second_life };
	pthread_t thread;

	make_pipe(target.go);
	make_pipe(target.report);
	target.tids[0] = fork();
	if (!target.tids[0]) {
		close(target.go[1]);
		if (pthread_create(&thread, NULL, second_thread, &target))
			_exit(2);
		live(&target, LIFE_US);
		_exit(0);
	}
	close(target.go[0]);
	close(target.report[1]);
	if (read(target.report[0], &target.tids[1], sizeof(pid_t)) != sizeof(pid_t))
		errx(2, "cannot start the process to watch");
	close(target.report[0]);
	/* Or perf would inherit it, and the threads would wait for ever. */
	fcntl(target.go[1], F_SETFD, FD_CLOEXEC);
	return target;
}

static void discard(void *data __attribute__((unused)),
		    const struct perf_event_header *record __attribute__((unused)))
{
}

static void ring_ready(void *data, short revents __attribute__((unused)))
{
	if (ring_drain(data, RING_ALL, discard, NULL) < 0)
		errx(2, "a ring is corrupt");
}

static long watch_with_pollset(useconds_t second_life)
{
	struct target target = start_target(second_life);
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.sample_freq = 4000,
		.freq = 1,
		.task = 1,
	};
	struct ring rings[THREADS];
	struct pollset set = {};
	long wakeups = 0;
	int fds[THREADS];

	for (int i = 0; i < THREADS; i++) {
		struct pollset_entry entry = {
			.events = POLLIN,
			.ready = ring_ready,
			.data = &rings[i],
		};

		fds[i] = (int)syscall(SYS_perf_event_open, &attr, target.tids[i], -1, -1, 0);
		entry.fd = fds[i];
		if (fds[i] < 0 ||
		    ring_map(&rings[i], fds[i], &attr, RING_SIZE, (struct ring_options){}) ||
		    pollset_add(&set, &entry, NULL))
			err(2, "cannot watch thread %d", target.tids[i]);
	}
	close(target.go[1]);
	for (; pollset_alive(&set); wakeups++)
		if (pollset_wait(&set, -1) < 0)
			err(2, "cannot poll");

	pollset_release(&set);
	for (int i = 0; i < THREADS; i++) {
		ring_release(&rings[i]);
		close(fds[i]);
	}
	waitpid(target.tids[0], NULL, 0);
	return wakeups;
}

/* Returns perf's messages, once it has answered a ping and so is watching. */
static FILE *start_perf(pid_t pid, int *control)
{
	int commands[2], replies[2], messages[2];
	char target[16], channel[32], ack[5];

	make_pipe(commands);
	make_pipe(replies);
	make_pipe(messages);
	snprintf(target, sizeof(target), "%d", pid);
	snprintf(channel, sizeof(channel), "fd:%d,%d", commands[0], replies[1]);
	if (!fork()) {
		dup2(messages[1], STDERR_FILENO);
		execlp("perf", "perf", "record", "-e", "cpu-clock", "-o", "/dev/null",
		       "--no-buildid", "--no-bpf-event", "--control", channel, "-p", target, NULL);
		_exit(2);
	}
	close(replies[1]);
	close(messages[1]);
	if (write(commands[1], "ping\n", 5) != 5 || read(replies[0], ack, sizeof(ack)) <= 0)
		errx(2, "'perf record -p %d' did not start. Install perf, and run as root", pid);
	close(commands[0]);
	close(replies[0]);
	*control = commands[1];
	return fdopen(messages[0], "r");
}

/* By perf's own count. */
static long watch_with_perf(useconds_t second_life)
{
	static const char marker[] = "Woken up ";
	struct target target = start_target(second_life);
	long wakeups = -1;
	char line[256];
	int control;
	FILE *messages = start_perf(target.tids[0], &control);

	close(target.go[1]);
	while (messages && fgets(line, sizeof(line), messages)) {
		const char *found = strstr(line, marker);

		if (found)
			wakeups = strtol(found + strlen(marker), NULL, 10);
	}
	if (wakeups < 0)
		errx(2, "perf did not say how often it was woken");
	fclose(messages);
	close(control);
	while (wait(NULL) > 0)
		;
	return wakeups;
}

static bool compare(const char *name, useconds_t second_life)
{
	long ours = watch_with_pollset(second_life), perf = watch_with_perf(second_life);

	printf("%-26s %10ld %15ld\n", name, ours, perf);
	return ours <= THREADS;
}

int main(void)
{
	bool quiet;

	printf("%-26s %10s %15s\n", "wake-ups in a second", "poll set", "perf record -p");
	quiet = compare("both threads stay", LIFE_US);
	quiet &= compare("one exits after 0.1 s", EARLY_US);
	if (!quiet)
		warnx("the poll set woke more often than threads exited");
	return !quiet;
}
