// SPDX-License-Identifier: GPL-2.0
/* Applies each row of the table of rules. */
#include "core/cpulist.h"
#include "core/judge.h"

#define IN_TRANSIT	"CPU %d is part of the way through hotplug"

/* Where the chain of @domain starts. Open addressing keeps this linear for any ids. */
static int *bucket_of(const struct pms_rule_ctx *c, int domain)
{
	int i = (int)((u64)((u32)domain * 0x9e3779b1u) * c->nr_buckets >> 32);

	while (c->domains.first[i] >= 0 && c->snap->cpus[c->domains.first[i]].domain != domain)
		i = (i + 1) % c->nr_buckets;
	return &c->domains.first[i];
}

int pms_domain_head(const struct pms_rule_ctx *c, int domain)
{
	return *bucket_of(c, domain);
}

static void chain_cpus(struct pms_rule_ctx *c)
{
	int cpu;

	c->in_transit = -1;
	for (cpu = c->snap->nr_cpus - 1; cpu >= 0; cpu--) {
		const struct pms_snap_cpu *seen = &c->snap->cpus[cpu];

		if (seen->in_transit)
			c->in_transit = cpu;
		if (seen->ctx >= 0) {
			c->members.next[cpu] = c->members.first[seen->ctx];
			c->members.first[seen->ctx] = cpu;
		}
		if (seen->online) {
			int *head = bucket_of(c, seen->domain);

			c->domains.next[cpu] = *head;
			*head = cpu;
		}
	}
}

const char *pms_list_chain(struct pms_rule_ctx *c, const struct pms_chains *chain, int head,
			   bool masked)
{
	struct pms_cpulist list;
	int cpu;

	pms_cpulist_start(&list, c->list, sizeof(c->list));
	for_each_chained(cpu, head, *chain)
		if (!masked || c->snap->cpus[cpu].in_mask)
			pms_cpulist_add(&list, cpu, cpu);
	return pms_cpulist_finish(&list);
}

static void apply(struct pms_rule_ctx *c, const struct pms_rule *rule)
{
	const struct pms_snapshot *snap = c->snap;
	int i;

	c->out.finding.past = true;
	for (i = 0; rule->incident && i < snap->nr_incidents; i++)
		rule->incident(c, &snap->incidents[i]);
	c->out.finding.past = false;

	if (rule->needs_rest && c->in_transit >= 0) {
		pms_remark(&c->out, PMS_UNCHECKED, IN_TRANSIT, c->in_transit);
		return;
	}
	if (rule->needs_events && !snap->events_known) {
		pms_remark(&c->out, PMS_UNCHECKED, "perf's lists of events cannot be reached");
		return;
	}

	if (rule->pmu)
		rule->pmu(c);
	for (i = 0; rule->context && i < snap->nr_ctxs; i++) {
		if (snap->ctxs[i].readable) {
			c->out.finding.quotes_junk = holds_junk(c, &snap->ctxs[i]);
			rule->context(c, i);
		} else {
			pms_remark(&c->out, PMS_UNCHECKED, "the context of CPUs %s cannot be read",
				   members_of(c, i));
		}
	}
}

int pms_judge_pmu(const struct pms_snapshot *snap,
		  void (*report)(const struct pms_finding *finding, void *data), void *data)
{
	struct pms_rule_ctx c = {
		.snap = snap,
		.out.finding = { .pmu = snap->name, .node = -1 },
		.out.report = report,
		.out.data = data,
	};
	size_t cpus = snap->nr_cpus;
	int *links = kvcalloc(5 * cpus, sizeof(*links), GFP_KERNEL);
	const struct pms_rule *rule;

	if (!links)
		return -ENOMEM;
	memset(links, -1, 5 * cpus * sizeof(*links));
	c.members = (struct pms_chains){ .first = links, .next = links + cpus };
	c.domains = (struct pms_chains){ .first = links + 3 * cpus, .next = links + 2 * cpus };
	c.nr_buckets = 2 * snap->nr_cpus;
	chain_cpus(&c);

	pms_for_each_rule(rule) {
		c.out.finding.rule = rule->name;
		if (snap->from_sysfs && rule->sysfs)
			rule->sysfs(&c);
		else if (!snap->from_sysfs && (rule->pmu || rule->context || rule->incident))
			apply(&c, rule);
	}
	kvfree(links);
	return 0;
}

void pms_judge_inventory(const struct pms_inventory *inventory,
			 void (*report)(const struct pms_finding *finding, void *data), void *data)
{
	struct pms_reporter out = { .report = report, .data = data };
	int in_transit = inventory->nr_cpus - 1;
	const struct pms_rule *rule;

	while (in_transit >= 0 && !inventory->cpus[in_transit].in_transit)
		in_transit--;
	pms_for_each_rule(rule) {
		if (!rule->inventory)
			continue;
		out.finding = (struct pms_finding){ .rule = rule->name, .pmu = "" };
		if (rule->needs_rest && in_transit >= 0)
			pms_remark(&out, PMS_UNCHECKED, IN_TRANSIT, in_transit);
		else
			rule->inventory(inventory, &out);
	}
}
