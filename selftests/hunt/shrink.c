// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "perform.h"
#include "shrink.h"
#include "states.h"
#include "walk.h"

/* Shrinking one finding gives up after this many steps, or crashes. */
#define MOST_STEPS	(settings.quick ? 1000 : 8000)
#define MOST_CRASHES	4

#define ID_WORDS	6

enum result { CLEAN, SHOWS_IT, OTHER };

/* Whether the first start had these symptoms, or it takes steps to bring them about. */
static enum result judge_last(struct finding *finding, bool at_start)
{
	const struct symptom *cause = find_symptom(&walk.last, &finding->cause);
	const struct symptom *witness = find_symptom(&walk.last, &finding->witness);

	if (cause && witness && obscurity(witness) <= obscurity(&finding->witness)) {
		finding->cause = *cause;
		finding->witness = *witness;
		return SHOWS_IT;
	}
	if (cause || witness || walk.last.damaged)
		return OTHER;
	for_each_symptom(symptom, &walk.last)
		if (symptom->unit == finding->cause.unit &&
		    (at_start || !find_symptom(&walk.first, symptom)))
			return OTHER;
	return CLEAN;
}

/* Takes the first @count of @steps from a fresh start. */
static enum result replay(struct finding *finding, const struct steps *steps, int count,
			  bool traced)
{
	if (walk.first.lost) {
		walk.last = walk.first;
		return count ? OTHER : judge_last(finding, true);
	}
	restart(traced || !count);
	for (int i = 0; i < count; i++) {
		if (!is_sound())
			return OTHER;
		take(steps->step[i]);
		if (!walk.last.taken)
			return OTHER;
	}
	return judge_last(finding, !count);
}

/* Takes out ever smaller runs of steps, for as long as the last step shows the finding. */
static void remove_steps(struct finding *finding)
{
	struct steps *steps = &finding->steps;
	int first_step = walk.steps;

	walk.crashes = 0;
	for (int run = steps->count > 8 ? steps->count / 2 : 1; run; run /= 2) {
		for (int from = 0; from + run < steps->count;) {
			struct steps fewer = {};

			if (walk.steps - first_step > MOST_STEPS || walk.crashes >= MOST_CRASHES)
				return;
			add_steps(&fewer, steps, 0, from);
			add_steps(&fewer, steps, from + run, steps->count);
			if (replay(finding, &fewer, fewer.count, false) == SHOWS_IT) {
				*steps = fewer;
			} else {
				from += run;
				free(fewer.step);
			}
		}
	}
}

static bool is_taken(const char *id, const struct finding *finding, const struct findings *others)
{
	for_each_finding(other, others)
		if (other != finding && !strcmp(other->id, id))
			return true;
	return false;
}

/* The symptom, and the kinds of step. No number is in it, so it holds on other machines too. */
static void set_id(struct finding *finding, const struct findings *others)
{
	const char *id = finding->cause.name, *word = "";
	int words = 0;

	for_each_step(step, &finding->steps) {
		if (strcmp(word, step_word(step)) && step->op != OP_SELFTEST && ++words <= ID_WORDS)
			id = format("%s-%s", id, step_word(step));
		word = step_word(step);
	}
	if (words > ID_WORDS)
		id = format("%s-many-steps", finding->cause.name);
	set_text(finding->id, "%s%s", id, finding->steps.count ? "" : "-start");
	id = format("%s", finding->id);
	for (int n = 2; is_taken(finding->id, finding, others); n++)
		set_text(finding->id, "%s-%d", id, n);
}

/* A recording does not survive a crash, so it then ends before the last step. */
static enum result record(struct finding *finding)
{
	bool traced = !settings.is_baseline && settings.out && !walk.first.lost;
	bool crashes = finding->cause.judge == JUDGE_CRASH && finding->steps.count;
	enum result result = replay(finding, &finding->steps, finding->steps.count - crashes,
				    traced);

	if (traced && !walk.last.lost && !walk.abandoned) {
		take(named_step(STEP(OP_SAVE_TRACE), finding->id));
		finding->recorded = walk.last.taken && !walk.last.lost;
	}
	if (!crashes)
		return result;
	if (!is_sound())
		return OTHER;
	take(finding->steps.step[finding->steps.count - 1]);
	return walk.last.taken ? judge_last(finding, false) : OTHER;
}

/* Perf's users should see it; after that, the fewer steps the better. */
static const struct lead *choose_lead(struct finding *finding)
{
	const struct lead *best = NULL;

	for (const struct lead *lead = finding->leads; lead < finding->leads + finding->nr_leads;
	     lead++) {
		const struct sighting *sighting = lead->sighting;
		int worse = best ? obscurity(lead->witness) - obscurity(best->witness) : -1;
		struct steps steps = {};

		if (worse > 0)
			continue;
		if (add_way_to(&steps, sighting->anchor))
			add_steps(&steps, &sighting->since_anchor, 0, sighting->since_anchor.count);
		else
			add_steps(&steps, sighting->trail, 0, sighting->trail_length);
		if (worse < 0 || steps.count < finding->steps.count) {
			best = lead;
			finding->steps = steps;
		} else {
			free(steps.step);
		}
	}
	return best;
}

/* The search has events on every PMU, and one that miscounts may be using another's counters. */
static void find_neighbour(struct finding *finding, const struct sighting *sighting)
{
	for (int i = 0; i < sighting->count; i++) {
		const struct symptom *other = &sighting->symptoms[i];

		if (other->judge == JUDGE_COUNTS && !strcmp(other->name, "count") &&
		    other->unit != NO_UNIT && !(finding->units & 1 << other->unit) &&
		    other->is_new == finding->cause.is_new)
			finding->neighbour = *other;
	}
}

void shrink(struct finding *finding, const struct findings *others)
{
	const struct lead *lead = choose_lead(finding);
	const struct sighting *sighting = lead->sighting;

	finding->cause = *lead->cause;
	finding->witness = *lead->witness;
	find_neighbour(finding, sighting);
	if (sighting->since_anchor.count > 1 && !walk.first.damaged)
		remove_steps(finding);
	set_id(finding, others);
	finding->reproduced = record(finding) == SHOWS_IT;
	if (finding->reproduced || walk.abandoned)
		return;

	/* The driver remembers more than its state shows, so the whole trail may matter. */
	remove(format("%s.dat", finding->id));
	finding->steps = (struct steps){};
	add_steps(&finding->steps, sighting->trail, 0, sighting->trail_length);
	remove_steps(finding);
	set_id(finding, others);
	finding->reproduced = record(finding) == SHOWS_IT;
}

void try_again(struct finding *finding)
{
	enum result result = record(finding);

	finding->reproduced = result != OTHER;
	finding->status = result == CLEAN ? STATUS_FIXED : STATUS_KNOWN;
}
