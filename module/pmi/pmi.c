// SPDX-License-Identifier: GPL-2.0
/*
 * Arms and disarms. The callbacks of our tracepoint run under tracepoints_mutex, so
 * they leave it to a work item to attach to the kernel's nmi:nmi_handler.
 */
#include <linux/tracepoint.h>
#include <linux/workqueue.h>

#include "pmi/nmi.h"
#include "pmi/pmi.h"

static struct tracepoint *nmi_handler;
static const char *failed;
static bool armed;		/* changed by the work item alone */

static DEFINE_SPINLOCK(lock);	/* the two below */
static bool wanted, running;

/* Returns what cannot be probed, or NULL. */
static const char *arm(void)
{
	pms_nmi_forget_names();
	if (pms_probes_get(&pms_nmi_probes))
		return "the functions under perf's NMI handler";
	if (!tracepoint_probe_register(nmi_handler, pms_nmi_handled, NULL))
		return NULL;
	pms_probes_put(&pms_nmi_probes);
	return "nmi:nmi_handler";
}

static void disarm(void)
{
	tracepoint_probe_unregister(nmi_handler, pms_nmi_handled, NULL);
	pms_probes_put(&pms_nmi_probes);
	tracepoint_synchronize_unregister();
}

static void follow_wish(struct work_struct *work)
{
	bool wish = READ_ONCE(wanted) && READ_ONCE(running);

	if (wish && !armed) {
		failed = arm();
		armed = !failed;
	} else if (!wish) {
		if (armed)
			disarm();
		armed = false;
		failed = NULL;
	}
}

static DECLARE_WORK(switch_work, follow_wish);

/* The tracepoint can be switched before the module's init function, and after its exit. */
static void update(bool *flag, bool value)
{
	bool ran;

	spin_lock(&lock);
	ran = running;
	WRITE_ONCE(*flag, value);
	if (ran || running)
		schedule_work(&switch_work);
	spin_unlock(&lock);
}

int pms_pmi_get(void)
{
	update(&wanted, true);
	return 0;
}

void pms_pmi_put(void)
{
	update(&wanted, false);
}

static void find_nmi_handler(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "nmi_handler"))
		nmi_handler = tracepoint;
}

void pms_pmi_init(void)
{
	for_each_kernel_tracepoint(find_nmi_handler, NULL);
	if (!nmi_handler)
		failed = "nmi:nmi_handler";
	else if (pms_probes_install(&pms_nmi_probes, NULL))
		failed = pms_nmi_probes.failed ?: "anything";
	else
		update(&running, true);
}

void pms_pmi_exit(void)
{
	update(&running, false);
	flush_work(&switch_work);
	pms_probes_remove(&pms_nmi_probes);
}

void pms_pmi_status(struct seq_file *m)
{
	flush_work(&switch_work);
	if (failed)
		seq_printf(m, "pmi: detached cause=probe-failed detail=cannot probe %s\n", failed);
	else
		seq_printf(m, "pmi: attached armed=%d missed=%lu\n", armed,
			   pms_probes_missed(&pms_nmi_probes) + pms_nmi_dropped());
}
