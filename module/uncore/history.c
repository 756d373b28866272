// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>

#include "core/pmu.h"
#include "uncore/history.h"

#define MAX_STANDING	1024
#define MAX_HEALED	256

/* One violation. Times are since boot, so that setting the clock does not reorder them. */
struct episode {
	struct list_head link;
	const char *rule;
	char pmu[PMS_NAME_LEN];
	u32 id;
	int cpu, node;
	bool past, early;
	bool seen;		/* in the verdict that is being added */
	ktime_t from, until;
	char detail[];		/* as it was first seen */
};

static LIST_HEAD(standing);
static LIST_HEAD(healed);	/* the oldest first */
static unsigned int nr_standing, nr_healed;
static ktime_t whole_since;
static bool has_looked;
static bool is_blind;		/* since the last verdict */
static bool has_doubt;		/* in the verdict that is being added */

/*
 * The CPU to blame can change while a context or a node has a violation. Any other violation,
 * and each incident, is about its CPU.
 */
static struct episode *find_standing(const struct pms_finding *f)
{
	bool any_cpu = !f->past && (f->id || f->node >= 0);
	struct episode *e;

	list_for_each_entry(e, &standing, link)
		if (e->rule == f->rule && e->id == f->id && e->node == f->node &&
		    e->past == f->past && (any_cpu || e->cpu == f->cpu) && !strcmp(e->pmu, f->pmu))
			return e;
	return NULL;
}

static struct episode *begin(const struct pms_finding *f)
{
	size_t size = strlen(f->detail) + 1;
	struct episode *e = NULL;

	if (nr_standing < MAX_STANDING)
		e = kzalloc(struct_size(e, detail, size), GFP_KERNEL);
	if (!e)
		return NULL;
	e->rule = f->rule;
	strscpy(e->pmu, f->pmu, sizeof(e->pmu));
	e->id = f->id;
	e->cpu = f->cpu;
	e->node = f->node;
	e->past = f->past;
	e->early = !has_looked;
	e->from = ktime_get_boottime();
	memcpy(e->detail, f->detail, size);
	list_add_tail(&e->link, &standing);
	nr_standing++;
	return e;
}

void pms_history_add(const struct pms_finding *f)
{
	struct episode *e;

	if (f->kind == PMS_VIOLATION) {
		e = find_standing(f) ?: begin(f);
		if (e)
			e->seen = true;
		else
			has_doubt = true;
	} else if (f->kind == PMS_UNCHECKED) {
		has_doubt = true;
		list_for_each_entry(e, &standing, link)
			e->seen |= e->rule == f->rule && (!*f->pmu || !strcmp(e->pmu, f->pmu));
	}
}

static void heal(struct episode *e, ktime_t now)
{
	e->until = now;
	list_move_tail(&e->link, &healed);
	nr_standing--;
	if (++nr_healed <= MAX_HEALED)
		return;

	e = list_first_entry(&healed, struct episode, link);
	whole_since = max(whole_since, e->until);
	list_del(&e->link);
	kfree(e);
	nr_healed--;
}

void pms_history_commit(bool is_whole)
{
	ktime_t now = ktime_get_boottime();
	struct episode *e, *next;

	if (is_blind || has_doubt || !is_whole)
		whole_since = now;
	is_blind = has_doubt || !is_whole;
	has_doubt = false;
	list_for_each_entry_safe(e, next, &standing, link) {
		if (is_whole && !e->seen)
			heal(e, now);
		else
			e->seen = false;
	}
}

void pms_history_blind(void)
{
	is_blind = true;
}

static void show_time(struct seq_file *m, const char *key, ktime_t time)
{
	ktime_t boot = ktime_mono_to_any(0, TK_OFFS_REAL) - ktime_mono_to_any(0, TK_OFFS_BOOT);
	s64 ms = ktime_to_ms(boot + time);

	seq_printf(m, "%s=%lld.%03lld", key, ms / MSEC_PER_SEC, ms % MSEC_PER_SEC);
}

static void show_start(struct seq_file *m, const struct episode *e)
{
	show_time(m, "from", e->from);
	seq_puts(m, e->early ? " early=1 " : " ");
}

void pms_history_show_start(struct seq_file *m, const struct pms_finding *finding)
{
	const struct episode *e = find_standing(finding);

	if (e)
		show_start(m, e);
}

void pms_history_show(struct seq_file *m)
{
	ktime_t now = ktime_get_boottime();
	const struct episode *e;

	show_time(m, "history since", is_blind ? now : whole_since);
	show_time(m, " now", now);
	seq_putc(m, '\n');
	list_for_each_entry(e, &healed, link) {
		seq_printf(m, "%s rule=%s pmu=%s cpu=%d id=%u ", pms_finding_kinds[PMS_HEALED],
			   e->rule, e->pmu, e->cpu, e->id);
		show_start(m, e);
		show_time(m, "until", e->until);
		seq_printf(m, " detail=%s\n", e->detail);
	}
}

void pms_history_start(void)
{
	has_looked = true;
	whole_since = ktime_get_boottime();
}

void pms_history_exit(void)
{
	struct episode *e, *next;

	list_splice_init(&standing, &healed);
	list_for_each_entry_safe(e, next, &healed, link)
		kfree(e);
	INIT_LIST_HEAD(&healed);
}
