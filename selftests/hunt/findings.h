/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From many sightings to few findings. A symptom is taken to have one cause wherever it is
 * seen, unless it needs a kind of step there that it does not need elsewhere.
 */
#ifndef FINDINGS_H
#define FINDINGS_H

#include "outcome.h"
#include "step.h"

enum status { STATUS_NEW, STATUS_KNOWN, STATUS_FIXED };

/* The symptoms of one step. */
struct sighting {
	struct symptom *symptoms;
	int count;
	unsigned int needs;		/* a bit for each unusual kind of step before it */
	unsigned long long trial;	/* a hash of the state and the steps from there */
	int anchor;
	struct steps since_anchor;
	const struct steps *trail;
	int trail_length;
	const char *phase;
	double seconds;
};

/* A way to a finding, and the symptom by which a script can best tell it. */
struct lead {
	const struct sighting *sighting;
	const struct symptom *cause, *witness;
};

struct finding {
	/* A baseline keeps these, and the steps. */
	char id[160];
	struct symptom cause, witness;
	struct symptom neighbour;	/* of a PMU that may disturb this one, if it has events */
	unsigned int needs, units;
	int depth;

	struct steps steps;
	enum status status;
	bool reproduced, recorded;
	const char *phase;
	double seconds;			/* until it was first seen */
	struct lead *leads;
	int nr_leads;
};

struct findings {
	struct finding *finding;
	int count;
};

#define for_each_finding(f, findings) \
	for (struct finding *(f) = (findings)->finding; \
	     (f) < (findings)->finding + (findings)->count; (f)++)

/* Keeps what is wrong after the walk's last step. */
void note_symptoms(const struct outcome *outcome);

/* Whether the search has seen anything that the baseline has not. */
bool has_new_symptom(void);

struct findings group_sightings(void);
struct finding *add_finding(struct findings *findings);

/* 0 for what perf or sysfs shows, 1 for what needs the tracker, and 2 for the rest. */
int obscurity(const struct symptom *symptom);

#endif
