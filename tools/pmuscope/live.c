// SPDX-License-Identifier: GPL-2.0
/* The loop of the live subcommands: a timer, signals, control and the user's command. */
#include <errno.h>
#include <event-parse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "affinity.h"
#include "buffers.h"
#include "control.h"
#include "instance.h"
#include "live.h"
#include "macros.h"
#include "options.h"
#include "output.h"
#include "status.h"
#include "workload.h"

#define DRAIN_NS	(100 * NS_PER_MS)
/* A record gets its time a little before it can be read. */
#define COMMIT_NS	(20 * NS_PER_MS)

struct session {
	const struct live *live;
	const struct options *options;
	struct instance instance;
	struct buffers buffers;
	struct workload workload;
	struct control control;
	struct pollset set;

	int signals;
	struct pollset_handle lifeline;	/* the entry of @signals; the loop ends without it */
	uint64_t enable_at;		/* or 0 */
	uint64_t stop_at;		/* or 0 */
	bool started;
	long missed;			/* by the module, before the run */
	bool broken;			/* nothing more can be recorded */
	bool incomplete;
};

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static void got_sample(void *data, const struct sample *sample)
{
	const struct session *s = data;

	s->live->sample(s->live->data, sample);
}

static void got_loss(void *data, int cpu, long count)
{
	struct session *s = data;

	s->incomplete = true;
	if (s->live->lost)
		s->live->lost(s->live->data, count, now());
	else
		output_problem("lost", "CPU %d lost %ld records; %s", cpu, count,
			       "if the output is too slow, write to a file with -o");
}

/* With a command, the run lasts as long as that does. */
static void stop(struct session *s, int signal)
{
	if (s->workload.pid)
		workload_signal(&s->workload, signal);
	else
		pollset_remove(&s->set, s->lifeline);
}

static void got_signal(void *data, short revents __attribute__((unused)))
{
	struct signalfd_siginfo info;
	struct session *s = data;

	while (read(s->signals, &info, sizeof(info)) == sizeof(info)) {
		/* The terminal sends its keys to the command too. */
		bool from_keys = info.ssi_code == SI_KERNEL && info.ssi_signo != SIGHUP;

		if (info.ssi_signo == SIGCHLD) {
			if (workload_reap(&s->workload))
				stop(s, 0);
		} else {
			stop(s, from_keys ? 0 : (int)info.ssi_signo);
		}
	}
}

/* @name is an event, with or without its system, or "" for all. */
static int switch_events(struct session *s, const char *name, bool on)
{
	const char *bare = strncmp(name, "pmuscope:", 9) ? name : name + 9;
	bool found = !*name;

	/* Off in reverse, so that no event is ever on without those before it. */
	for (size_t i = 0, count = s->instance.nr_events; i < count; i++) {
		struct instance_event *event = &s->instance.events[on ? i : count - 1 - i];

		if (*name && (instance_is_foreign(event) || strcmp(bare, event->format->name) != 0))
			continue;
		found = true;
		if (instance_switch(&s->instance, event, on)) {
			s->incomplete = true;
			return -1;
		}
		if (s->live->switched)
			s->live->switched(s->live->data, event->format->name, on);
	}
	if (!found)
		return output_problem("control", "there is no event '%s'; try 'evlist'", name);

	if (on && !s->started) {
		s->started = true;
		if (s->live->started)
			s->live->started(s->live->data);
		if (s->live->duration_ms)
			s->stop_at = now() + s->live->duration_ms * NS_PER_MS;
	}
	return 0;
}

static void drain(struct session *s, uint64_t until)
{
	if (s->broken || !s->instance.nr_events)
		return;
	s->broken = buffers_drain(&s->buffers, until) || instance_check(&s->instance);
	if (s->live->tick && until != UINT64_MAX)
		s->live->tick(s->live->data, until);
	output_flush();
	s->broken |= output_failed();
	if (s->broken || (s->live->is_over && s->live->is_over(s->live->data)))
		stop(s, 0);
}

/* A client that has its reply finds in the output all that happened before it asked. */
static void catch_up(struct session *s)
{
	uint64_t asked = now();

	usleep(COMMIT_NS / 1000);
	drain(s, asked);
	if (s->live->flush && !s->broken)
		s->live->flush(s->live->data);
	output_flush();
}

static void list_events(const struct instance *instance)
{
	for (size_t i = 0; i < instance->nr_events; i++)
		if (!instance_is_foreign(&instance->events[i]))
			fprintf(stderr, "pmuscope:%s\n", instance->events[i].format->name);
}

static void obey(void *data, enum control_command command, const char *argument)
{
	struct session *s = data;

	switch (command) {
	case CONTROL_ENABLE:
		switch_events(s, argument, true);
		break;
	case CONTROL_DISABLE:
		switch_events(s, argument, false);
		catch_up(s);
		break;
	case CONTROL_SNAPSHOT:
		catch_up(s);
		break;
	case CONTROL_EVLIST:
		list_events(&s->instance);
		break;
	case CONTROL_STOP:
		stop(s, SIGTERM);
		break;
	case CONTROL_PING:
		break;
	case CONTROL_UNKNOWN:
		output_problem("control", "unknown command '%s'; see pmuscope(8)", argument);
		break;
	}
}

static int open_control(struct session *s)
{
	const char *spec = s->options->control;
	int err = spec ? control_open(&s->control, spec, &s->set) : 0;

	if (err == -EINVAL)
		return output_problem("usage", "--control takes %s, not '%s'",
				      "fd:CTL[,ACK] or fifo:CTL[,ACK]", spec);
	if (err)
		return output_problem("usage", "cannot use --control %s: %s; %s", spec,
				      err == -ESPIPE ? "Not a FIFO" : strerror(-err),
				      "open the descriptors or make the FIFOs first");
	return 0;
}

/* From here on, no signal of these ends the command before it has cleaned up. */
static int catch_signals(struct session *s, sigset_t *before)
{
	static const int endings[] = {
		SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGXFSZ,
	};
	struct pollset_entry entry = { .events = POLLIN, .ready = got_signal, .data = s };
	struct sigaction hangup;
	sigset_t mask;

	sigemptyset(&mask);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		sigaddset(&mask, endings[i]);
	/* As under nohup. A signal that is blocked would arrive although it is ignored. */
	if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN)
		sigaddset(&mask, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	sigaddset(&mask, SIGCHLD);
	sigprocmask(SIG_BLOCK, &mask, before);

	s->signals = signalfd(-1, &mask, SFD_NONBLOCK | SFD_CLOEXEC);
	entry.fd = s->signals;
	if (entry.fd < 0 || pollset_add(&s->set, &entry, &s->lifeline))
		return output_problem("system", "cannot catch signals: %s", strerror(errno));
	return 0;
}

static int count_missed(const struct session *s, long *missed)
{
	*missed = 0;
	return s->live->without_module ? 0 : status_sum_losses(missed, s->options->debugfs);
}

static int set_up(struct session *s)
{
	const struct options *options = s->options;
	const struct live *live = s->live;
	sigset_t mask;

	if (open_control(s) || workload_check_user(options->user) || count_missed(s, &s->missed) ||
	    catch_signals(s, &mask))
		return -1;
	if (*live->events &&
	    (instance_create(&s->instance, live->events, live->filter, live->cpus) ||
	     (live->follow && instance_follow(&s->instance, live->follow))))
		return -1;
	if (options->workload &&
	    workload_prepare(&s->workload, options->workload, options->user, &mask))
		return -1;
	affinity_step_aside(live->cpus);
	if (*live->events && buffers_open(&s->buffers, &s->instance))
		return -1;

	if (options->delay_ms > 0)
		s->enable_at = now() + options->delay_ms * NS_PER_MS;
	return options->delay_ms ? 0 : switch_events(s, "", true);
}

static int loop(struct session *s)
{
	uint64_t drain_at = 0;

	while (pollset_alive(&s->set)) {
		uint64_t time = now();
		int timeout_ms, served;

		if (s->enable_at && time >= s->enable_at) {
			s->enable_at = 0;
			switch_events(s, "", true);
		}
		if (s->stop_at && time >= s->stop_at) {
			s->stop_at = 0;
			stop(s, SIGTERM);
			continue;
		}
		if (time >= drain_at) {
			drain(s, time - COMMIT_NS);
			drain_at = time + DRAIN_NS;
			if (s->enable_at && s->enable_at < drain_at)
				drain_at = s->enable_at;
			if (s->stop_at && s->stop_at < drain_at)
				drain_at = s->stop_at;
		}
		time = now();
		timeout_ms = time < drain_at ? (int)((drain_at - time) / NS_PER_MS) + 1 : 0;
		served = pollset_wait(&s->set, timeout_ms);
		if (served < 0)
			return output_problem("system", "cannot poll: %s", strerror(-served));
	}
	return 0;
}

static int conclude(struct session *s)
{
	enum exit_status status;
	long missed;

	if (s->live->closing && (!s->broken || s->live->started)) {
		s->live->closing(s->live->data);
		/* The kernel counts an NMI before its handler has written the record. */
		usleep(COMMIT_NS / 1000);
	}
	drain(s, UINT64_MAX);
	if (s->live->exited && s->options->workload)
		s->live->exited(s->live->data, s->workload.status);
	status = s->live->end(s->live->data);

	if (s->broken || count_missed(s, &missed)) {
		s->incomplete = true;
	} else if (missed > s->missed) {
		s->incomplete = true;
		output_problem("incomplete", "the module missed %ld probe hits or records; %s",
			       missed - s->missed, "its status file in debugfs says which");
	}
	if (s->options->workload)
		return s->workload.status;
	if (status == EXIT_CLEAN && s->incomplete)
		return EXIT_UNCHECKED;
	return status;
}

int live_run(const struct live *live, const struct options *options)
{
	struct session s = {
		.live = live,
		.options = options,
		.buffers = { .sample = got_sample, .lost = got_loss, .data = &s },
		.control = { .obey = obey, .data = &s },
		.signals = -1,
	};
	int status = EXIT_UNCHECKED;

	if (!set_up(&s)) {
		if (!live->quiet)
			fprintf(stderr, "pmuscope: ready%s%s\n",
				options->delay_ms ? ", with events disabled" : "",
				options->workload ? "" : "; Ctrl-C stops");
		workload_start(&s.workload);
		if (!loop(&s))
			status = conclude(&s);
	}

	buffers_close(&s.buffers);
	/* Until its exec, the child shares the file that pins the instance. */
	workload_release(&s.workload);
	instance_remove(&s.instance);
	control_close(&s.control);
	pollset_release(&s.set);
	if (s.signals >= 0)
		close(s.signals);
	return status;
}
