// SPDX-License-Identifier: GPL-2.0
/* pmuscope why: the reason for each refusal, and for each event that does not count. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <tracefs.h>
#include <unistd.h>

#include "answer.h"
#include "callers.h"
#include "digest.h"
#include "listing.h"
#include "live.h"
#include "options.h"
#include "output.h"
#include "pidns.h"
#include "seccomp.h"
#include "status.h"
#include "survey.h"
#include "workload.h"

#define ENTRY	"sys_enter_perf_event_open"
#define EXIT	"sys_exit_perf_event_open"

#define LOSS_PERIOD_NS	(10 * NS_PER_SECOND)

struct why {
	const struct options *options;
	struct pidns ns;
	struct digest digest;
	struct callers callers;
	struct survey survey;
	int pidfd;		/* for -p; otherwise -1 */
	uint64_t time;		/* up to which all has been seen */

	long lost;		/* and not yet told */
	uint64_t lost_at, loss_told_at;
	bool saw_sigsys;
	bool blind;		/* to something */
	bool never_ran;		/* the user's command */

	/* A filter refuses a loop as fast as it turns, and naming its thread is slow. */
	struct answer stopped;
	long stopped_tid, stopped_result;
};

static void call_returned(struct why *why, long tid, const struct sample *sample)
{
	long result = sample_number(sample, "ret"), wanted = why->options->pid;

	if (result >= 0)
		survey_hasten(&why->survey, sample->time);
	/* Before a loss, it may be only the record of the entry that is missing. */
	if (callers_leave(&why->callers, tid, sample->time) || sample->time < why->lost_at)
		return;
	if (tid != why->stopped_tid || result != why->stopped_result) {
		if (!seccomp_explain_call(&why->stopped, tid, result, &why->ns))
			return;
		why->stopped_tid = tid;
		why->stopped_result = result;
	}
	if (wanted && why->stopped.caller.pid != wanted)
		return;
	why->saw_sigsys |= !why->stopped.error;
	digest_add(&why->digest, &why->stopped, sample->time);
}

static void why_sample(void *data, const struct sample *sample)
{
	long tid = sample_number(sample, "common_pid");
	struct why *why = data;
	struct answer answer;

	if (!strcmp(sample_name(sample), ENTRY)) {
		callers_enter(&why->callers, tid, sample->time);
	} else if (!strcmp(sample_name(sample), EXIT)) {
		call_returned(why, tid, sample);
	} else {
		answer_from_sample(&answer, sample, &why->ns);
		if (!survey_has_told(&why->survey, &answer))
			callers_answer(&why->callers, tid, &answer, sample->time);
	}
}

static void why_lost(void *data, long count, uint64_t time)
{
	struct why *why = data;

	why->lost += count;
	why->lost_at = time;
}

static void tell_losses(struct why *why)
{
	if (!why->lost)
		return;
	output_problem("lost", "%ld records came too fast to be read, so counts are too low; %s",
		       why->lost, why->options->pid || why->options->workload ?
		       "a rare answer may be missing, so cure the commonest and run again" :
		       "follow fewer processes, with -p PID or -- CMD");
	why->lost = 0;
	why->loss_told_at = why->time;
}

static void why_tick(void *data, uint64_t time)
{
	struct why *why = data;

	why->time = time;
	why->stopped_tid = 0;
	callers_tick(&why->callers, time);
	survey_tick(&why->survey, time);
	digest_tick(&why->digest, time);
	if (time >= why->loss_told_at + LOSS_PERIOD_NS)
		tell_losses(why);
}

static void why_switched(void *data, const char *event, bool on)
{
	struct why *why = data;

	if (!strcmp(event, "perf_stalled"))
		why->survey.on = on;
}

static void why_flush(void *data)
{
	struct why *why = data;

	callers_flush(&why->callers);
	survey_settle(&why->survey, why->time);
	digest_flush(&why->digest);
	tell_losses(why);
}

static bool why_is_over(void *data)
{
	const struct why *why = data;
	struct pollfd process = { .fd = why->pidfd, .events = POLLIN };

	return poll(&process, 1, 0) > 0;
}

static void why_exited(void *data, int status)
{
	struct why *why = data;
	struct answer answer;

	why->never_ran = status == STATUS_CANNOT_RUN || status == STATUS_NOT_FOUND;
	if (status != STATUS_SIGNAL + SIGSYS || why->saw_sigsys)
		return;
	seccomp_explain_death(&answer, why->options->workload[0]);
	digest_add(&why->digest, &answer, why->time);
}

static void tell_probes(const struct why *why)
{
	static const char detail[] = "events that were closed at once, never enabled";
	struct json_object *note;

	if (!why->options->json) {
		output_printf("Taken for feature probes: %ld of the %s.\n", why->callers.probes,
			      detail);
		return;
	}
	note = output_json_begin("note");
	output_json_text(note, "note", "feature-probes");
	output_json_int(note, "count", why->callers.probes);
	output_json_text(note, "detail", detail);
	output_json_end(note);
}

static enum exit_status why_end(void *data)
{
	struct why *why = data;

	why_flush(why);
	if (why->callers.probes)
		tell_probes(why);
	if (why->digest.found)
		return EXIT_FOUND;
	if (!why->options->json && !why->never_ran)
		output_printf("pmuscope saw no refusal and no stalled event.\n");
	if (why->blind || why->survey.failed || why->survey.incomplete)
		return EXIT_UNCHECKED;
	return EXIT_CLEAN;
}

static int open_process(struct why *why)
{
	long pid = why->options->pid;

	why->pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
	if (why->pidfd >= 0)
		return 0;
	if (errno == ESRCH || errno == EINVAL || errno == ENOENT)
		return output_problem("usage", "there is no process %ld; %s", pid,
				      "for a thread, give the pid of its process");
	return output_problem("system", "cannot follow process %ld: %s", pid, strerror(errno));
}

static int find_global_pid(const struct why *why, long *pid)
{
	struct listing listing;
	int err;

	*pid = getpid();
	if (why->ns.is_first)
		return 0;
	err = listing_read(&listing, why->options->debugfs);
	*pid = listing.reader;
	listing_release(&listing);
	return err;
}

/* Without tracefs, live_run() has the better message. */
static bool can_trace_calls(struct why *why)
{
	if (tracefs_tracing_dir_is_mounted(false, NULL) <= 0 ||
	    tracefs_event_file_exists(NULL, "syscalls", EXIT, "format"))
		return true;
	why->blind = true;
	output_problem("no-tracepoint", "calls that seccomp stops will not be seen; %s",
		       "that takes a kernel with CONFIG_FTRACE_SYSCALLS");
	return false;
}

static int follow(struct why *why)
{
	static const char * const answers[] = { "perf_refused", "perf_stalled", NULL };
	static const char * const answers_and_calls[] = {
		"perf_refused", "perf_stalled", "syscalls:" ENTRY, "syscalls:" EXIT, NULL
	};
	const struct options *options = why->options;
	struct live live = {
		.events		= can_trace_calls(why) ? answers_and_calls : answers,
		.quiet		= options->workload && !options->control,
		.data		= why,
		.sample		= why_sample,
		.tick		= why_tick,
		.lost		= why_lost,
		.switched	= why_switched,
		.flush		= why_flush,
		.is_over	= why_is_over,
		.exited		= why_exited,
		.end		= why_end,
	};
	char *filter;
	int status;

	if (options->workload && find_global_pid(why, &live.follow))
		return EXIT_UNCHECKED;
	filter = options->pid ? pidns_filter(&why->ns, options->pid) : NULL;
	live.filter = filter;
	status = live_run(&live, options);
	free(filter);
	return status;
}

static int why_run(const struct options *options)
{
	struct why why = {
		.options	= options,
		.digest		= { .options = options, .ns = &why.ns },
		.callers	= { .digest = &why.digest },
		.survey		= { .options = options, .digest = &why.digest },
		.pidfd		= -1,
	};
	int status = EXIT_UNCHECKED;

	if (options->workload)
		output_yield();
	if (!status_check_part("why", options->debugfs) && !pidns_read(&why.ns) &&
	    !(options->pid && open_process(&why)))
		status = follow(&why);

	if (why.pidfd >= 0)
		close(why.pidfd);
	survey_release(&why.survey);
	callers_release(&why.callers);
	digest_release(&why.digest);
	return status;
}

const struct command why_command = {
	.name		= "why",
	.summary	= "explain refused calls, and events that do not count",
	.options	= TAKES_LIVE | TAKES_TARGET,
	.examples	= {
		{ "-- perf record true",
		  "explain what perf is refused, in that command and its children" },
		{ "--user nobody -- perf stat true", "the same, as another user" },
		{ "-p 1234", "follow a process that is already running" },
	},
	.run		= why_run,
};
