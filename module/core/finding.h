/* SPDX-License-Identifier: GPL-2.0 */
/* What a rule has found, and how a rule says so. */
#ifndef PMS_FINDING_H
#define PMS_FINDING_H

#include "core/portable.h"

#define PMS_CLAUSE_LEN	160
#define PMS_DETAIL_LEN	448
#define PMS_SENTENCE	"expected %s, but found %s; %s"
#define PMS_AS_IN_CPUID	"%d counters, as CPUID says"

/* In the order in which the command shows them. */
enum pms_finding_kind {
	PMS_VIOLATION,
	PMS_HEALED,	/* a violation that no longer stands */
	PMS_NOTE,	/* differs from CPUID, and breaks no rule */
	PMS_UNCHECKED,
	PMS_FINDING_KINDS
};

/* As debugfs and JSON name them. */
extern const char * const pms_finding_kinds[PMS_FINDING_KINDS];

/* Whoever keeps a finding copies its strings, except for @rule and @effect. */
struct pms_finding {
	enum pms_finding_kind kind;
	const char *rule;
	const char *pmu;	/* "" if it concerns them all */
	u32 id;			/* of the context, or 0 */
	int cpu;		/* or -1 */
	int node;		/* tells apart findings about PMUs that do not exist; or -1 */
	const char *detail;
	bool past;		/* seen during a hotplug step, and not in the present state */
	bool quotes_junk;	/* which may be part of a kernel address */
	bool no_unit;		/* unchecked, since nobody can say what the PMU's CPUs share */

	/* When a violation was first seen and when it had healed, in ms since 1970; or 0. */
	s64 from, until;
	bool early;		/* it stood already when the module first looked */

	/* The parts of a violation's detail, which debugfs does not pass on. */
	const char *expected, *found, *effect;
};

/* The finding that a rule is making, and the function that receives it. */
struct pms_reporter {
	struct pms_finding finding;
	char expected[PMS_CLAUSE_LEN], found[PMS_CLAUSE_LEN], detail[PMS_DETAIL_LEN];
	void (*report)(const struct pms_finding *finding, void *data);
	void *data;
};

#define pms_set_expected(out, ...)	snprintf((out)->expected, PMS_CLAUSE_LEN, __VA_ARGS__)
#define pms_set_found(out, ...)		snprintf((out)->found, PMS_CLAUSE_LEN, __VA_ARGS__)

/* Reports a violation, whose detail is PMS_SENTENCE. */
void pms_violation(struct pms_reporter *out, u32 id, int cpu, const char *effect);

/* Reports a note, or why the rule could not be checked. */
__printf(3, 4) void pms_remark(struct pms_reporter *out, enum pms_finding_kind kind,
			       const char *format, ...);

#endif
