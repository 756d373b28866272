// SPDX-License-Identifier: GPL-2.0
#include <linux/spinlock.h>

#include "uncore/capture.h"
#include "uncore/hardware.h"
#include "uncore/report.h"
#include "uncore/rules.h"
#include "uncore/verdict.h"

#define MAX_FINDINGS	1024
#define MAX_WARNINGS	256

struct record {
	struct list_head node;
	struct pms_finding finding;
	bool is_new;
};

struct verdict {
	struct list_head records;
	unsigned int count;
	const char *cut_at;	/* the first rule that lost a finding */
	unsigned long units;	/* those that have a PMU */
	int err;
};

static DEFINE_RAW_SPINLOCK(lock);	/* standing's list, against the replay */
static struct verdict standing = { .records = LIST_HEAD_INIT(standing.records) };

/* Each rule warns once about a context, or about a PMU where no context is to blame. */
static struct {
	const char *rule;
	char pmu[PMS_NAME_LEN];
	u32 id;
} warned[MAX_WARNINGS];
static unsigned int nr_warned;

static void free_records(struct list_head *records)
{
	struct record *record, *next;

	list_for_each_entry_safe(record, next, records, node)
		kfree(record);
}

static void keep_finding(const struct pms_finding *finding, void *data)
{
	struct verdict *verdict = data;
	struct record *record = NULL;

	if (verdict->count < MAX_FINDINGS)
		record = kmalloc(sizeof(*record), GFP_KERNEL);
	if (!record) {
		verdict->cut_at = verdict->cut_at ?: finding->rule;
		return;
	}
	record->finding = *finding;
	list_add_tail(&record->node, &verdict->records);
	verdict->count++;
}

static void judge_pmu(const struct pms_snapshot *snap, void *data)
{
	struct verdict *verdict = data;

	verdict->units |= BIT(snap->unit);
	if (pms_rules_judge(snap, keep_finding, verdict))
		verdict->err = -ENOMEM;
}

static bool is_standing(const struct pms_finding *new)
{
	const struct record *record;

	list_for_each_entry(record, &standing.records, node) {
		const struct pms_finding *old = &record->finding;

		if (old->rule == new->rule && old->id == new->id && old->cpu == new->cpu &&
		    !strcmp(old->pmu, new->pmu) && !strcmp(old->expected, new->expected) &&
		    !strcmp(old->found, new->found))
			return true;
	}
	return false;
}

static bool is_first_warning(const struct pms_finding *finding)
{
	unsigned int i;

	for (i = 0; i < nr_warned; i++)
		if (warned[i].rule == finding->rule && warned[i].id == finding->id &&
		    !strcmp(warned[i].pmu, finding->pmu))
			return false;
	if (nr_warned == MAX_WARNINGS)
		return false;
	warned[i].rule = finding->rule;
	warned[i].id = finding->id;
	memcpy(warned[i].pmu, finding->pmu, PMS_NAME_LEN);
	nr_warned++;
	return true;
}

static void replace_standing(struct verdict *verdict)
{
	LIST_HEAD(old);

	raw_spin_lock_irq(&lock);
	list_splice_init(&standing.records, &old);
	list_splice(&verdict->records, &standing.records);
	raw_spin_unlock_irq(&lock);
	standing.cut_at = verdict->cut_at;
	standing.units = verdict->units;
	free_records(&old);
}

int pms_verdict_renew(const struct pms_driver *driver)
{
	struct verdict verdict = { .records = LIST_HEAD_INIT(verdict.records) };
	struct record *record;
	int err;

	err = pms_capture_each(driver, judge_pmu, &verdict) ?: verdict.err;
	if (err) {
		free_records(&verdict.records);
		return err;
	}

	list_for_each_entry(record, &verdict.records, node)
		record->is_new = !is_standing(&record->finding);
	replace_standing(&verdict);

	/* Only now, so that an instance that is enabled meanwhile misses none. */
	list_for_each_entry(record, &standing.records, node)
		if (record->is_new && record->finding.kind == PMS_VIOLATION)
			pms_report_violation(&record->finding, is_first_warning(&record->finding));
	return 0;
}

void pms_verdict_forget(void)
{
	struct verdict none = { .records = LIST_HEAD_INIT(none.records) };

	replace_standing(&none);
	nr_warned = 0;
}

void pms_verdict_show(struct seq_file *m, const struct pms_driver *driver)
{
	static const char * const words[] = {
		[PMS_VIOLATION] = "violation", [PMS_UNCHECKED] = "unchecked", [PMS_NOTE] = "note",
	};
	const struct record *record;
	enum pms_unit unit;

	list_for_each_entry(record, &standing.records, node) {
		const struct pms_finding *f = &record->finding;

		seq_printf(m, "%s rule=%s pmu=%s ", words[f->kind], f->rule, f->pmu);
		if (f->kind == PMS_VIOLATION)
			seq_printf(m, "cpu=%d id=%u detail=" PMS_SENTENCE "\n", f->cpu, f->id,
				   f->expected, f->found, f->effect);
		else
			seq_printf(m, "detail=%s\n", f->found);
	}
	for (unit = 0; unit < driver->nr_units; unit++)
		if (pms_hardware_has(unit) && !(standing.units & BIT(unit)))
			seq_printf(m, "unchecked rule=corrupt detail=CPUID reports %s counters, but the driver's PMU for them is missing or cannot be read\n",
				   pms_unit_name(unit));
	if (standing.cut_at)
		seq_printf(m, "unchecked rule=%s detail=there are more findings than can be kept\n",
			   standing.cut_at);
}

void pms_verdict_replay(struct trace_event_file *file)
{
	const struct record *record;
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	list_for_each_entry(record, &standing.records, node)
		if (record->finding.kind == PMS_VIOLATION)
			pms_report_violation_to(file, &record->finding);
	raw_spin_unlock_irqrestore(&lock, flags);
}
