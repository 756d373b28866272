// SPDX-License-Identifier: GPL-2.0
/*
 * perf_stalled comes only when an event is closed, so a live process's events are read
 * from the module's list. A healthy event looks stalled just before it is enabled, or
 * before its first turn on a counter, so a stall must show in two readings in a row.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "answer.h"
#include "digest.h"
#include "listing.h"
#include "options.h"
#include "output.h"
#include "sample.h"
#include "survey.h"

#define PERIOD_NS	(2 * NS_PER_SECOND)
#define CONFIRM_NS	(200 * NS_PER_MS)

struct suspect {
	long event;
	char reason[WORD_SIZE];
	long reading;	/* the last that showed it */
	uint64_t time;	/* of that */
	bool told;
};

static struct suspect *find(const struct survey *survey, const struct answer *answer)
{
	for (size_t i = 0; i < survey->nr_suspects; i++)
		if (survey->suspects[i].event == answer->event &&
		    !strcmp(survey->suspects[i].reason, answer->reason))
			return &survey->suspects[i];
	return NULL;
}

/* The process to name for @event, or NULL if it is none of the user's concern. */
static const struct process *holder_of(const struct open_event *event, long wanted)
{
	if (wanted ? event->opener.pid == wanted :
		     event->opener.global_pid || !event->nr_descriptors)
		return &event->opener;
	for (size_t i = 0; i < event->nr_descriptors; i++)
		if (!wanted || event->descriptors[i].process.pid == wanted)
			return &event->descriptors[i].process;
	return NULL;
}

static bool is_wanted(const struct survey *survey, const struct answer *answer)
{
	/* All else can wait for the close. By then rivals have let go, and tasks have exited. */
	if (survey->options->workload)
		return (*answer->rivals || !strcmp(answer->reason, "removed-by-exec")) &&
		       process_descends_from_us(&answer->caller);
	/* ptrace, for one, keeps disabled events on purpose. */
	return !process_is_kernel(&answer->caller) || !answer_is_unused(answer);
}

/* Returns whether another reading is needed. */
static bool consider(struct survey *survey, const struct answer *answer, uint64_t time)
{
	struct suspect *suspect = find(survey, answer);

	if (!suspect) {
		survey->suspects = memory_resize(survey->suspects, survey->nr_suspects + 1,
						 sizeof(*suspect));
		suspect = &survey->suspects[survey->nr_suspects++];
		*suspect = (struct suspect){ .event = answer->event };
		memcpy(suspect->reason, answer->reason, sizeof(suspect->reason));
	} else if (!suspect->told && suspect->reading == survey->readings - 1) {
		suspect->told = true;
		digest_add(survey->digest, answer, time);
	}
	suspect->reading = survey->readings;
	suspect->time = time;
	return !suspect->told;
}

/* An event that has just been closed stays until its perf_stalled has surely come. */
static void forget_old(struct survey *survey, uint64_t time)
{
	size_t kept = 0;

	for (size_t i = 0; i < survey->nr_suspects; i++)
		if (time < survey->suspects[i].time + 2 * PERIOD_NS)
			survey->suspects[kept++] = survey->suspects[i];
	survey->nr_suspects = kept;
}

static bool take_reading(struct survey *survey, uint64_t time)
{
	struct listing listing;
	bool unsure = false;

	if (!survey->on || survey->failed)
		return false;
	survey->readings++;
	survey->failed = listing_read(&listing, survey->options->debugfs);
	if (!survey->failed && listing.unreachable && !survey->incomplete)
		survey->incomplete = output_problem("incomplete", "%s; %s", listing.unreachable,
						    "some stalls will show only at the close");

	for (size_t i = 0; !survey->failed && i < listing.nr_events; i++) {
		const struct open_event *event = &listing.events[i];
		const struct process *holder = holder_of(event, survey->options->pid);
		struct answer answer;

		if (!event->stall || !holder)
			continue;
		answer_from_event(&answer, event, holder);
		if (is_wanted(survey, &answer))
			unsure |= consider(survey, &answer, time);
	}
	listing_release(&listing);
	forget_old(survey, time);
	return unsure;
}

void survey_tick(struct survey *survey, uint64_t time)
{
	if (survey->on && time >= survey->next)
		survey->next = time + (take_reading(survey, time) ? CONFIRM_NS : PERIOD_NS);
}

void survey_hasten(struct survey *survey, uint64_t time)
{
	if (survey->next > time + CONFIRM_NS)
		survey->next = time + CONFIRM_NS;
}

void survey_settle(struct survey *survey, uint64_t time)
{
	if (!take_reading(survey, time))
		return;
	usleep(CONFIRM_NS / 1000);
	take_reading(survey, time);
}

bool survey_has_told(const struct survey *survey, const struct answer *answer)
{
	const struct suspect *suspect = find(survey, answer);

	return suspect && suspect->told;
}

void survey_release(struct survey *survey)
{
	free(survey->suspects);
}
