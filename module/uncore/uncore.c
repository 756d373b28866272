// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "core/rules.h"
#include "kernel/cause.h"
#include "kernel/debugfs.h"
#include "kernel/modules.h"
#include "kernel/types.h"
#include "uncore/counters.h"
#include "uncore/files.h"
#include "uncore/hardware.h"
#include "uncore/history.h"
#include "uncore/hotplug.h"
#include "uncore/report.h"
#include "uncore/tracker.h"
#include "uncore/uncore.h"
#include "uncore/verdict.h"
#include "uncore/watch.h"

#define DRIVER_ABSENT	"driver-absent"

/*
 * Covers all below, and nests outside cpus_read_lock(). The driver's module
 * cannot be freed while it is held, since its last notifier call waits here.
 */
static DEFINE_MUTEX(lock);
static struct pms_driver driver;
static bool attached, leaving;
static struct pms_cause cause;
static struct pms_targets targets;
static struct workqueue_struct *queue;

static bool driver_absent(void)
{
	driver.module = NULL;
	return pms_cause_set(&cause, DRIVER_ABSENT,
			     "the AMD uncore driver is not loaded or has no PMU; try modprobe amd-uncore");
}

static bool hardware_is_there(void)
{
	if (!pms_hardware_is_amd())
		return pms_cause_set(&cause, "not-amd",
				     "the CPU is %.16s; only AMD and Hygon have this driver",
				     boot_cpu_data.x86_vendor_id);
	if (!pms_hardware_has(PMS_UNIT_NODE) && !pms_hardware_has(PMS_UNIT_CACHE))
		return pms_cause_set(&cause, "no-counters", "CPUID reports no uncore counters%s",
				     boot_cpu_has(X86_FEATURE_HYPERVISOR) ?
				     "; the hypervisor hides them, so run on the host" : "");
	return true;
}

static bool understand_driver(const struct pms_btf *btf)
{
	struct pms_btf_type type;
	struct pms_pmu pmu = {};
	char why[128];
	int err;

	if (!driver.module && pms_btf_find_struct(btf, "amd_uncore", &type) &&
	    !IS_BUILTIN(CONFIG_PERF_EVENTS_AMD_UNCORE))
		return driver_absent();

	err = pms_layout_read(&driver.layout, btf, why, sizeof(why));
	if (err || pms_driver_locate(&driver, why, sizeof(why)))
		return pms_cause_set(&cause, "unknown-layout",
				     "the driver's layout is unknown, so nothing is read from it: %s",
				     why);

	/* Built in, but kept from starting. */
	if (!driver.module && !pms_driver_next_pmu(&driver, &pmu))
		return driver_absent();
	return true;
}

/* The probes come first, so that no step falls between them and the tracker. */
static bool follow_driver(void)
{
	int err;

	err = pms_probes_install(&pms_hotplug_probes, driver.module);
	if (!err) {
		cpus_read_lock();
		pms_hardware_read_all();
		err = pms_tracker_open(&driver);
		cpus_read_unlock();
	}
	if (!err) {
		pms_counters_attach(&driver);
		return true;
	}

	pms_probes_remove(&pms_hotplug_probes);
	return pms_cause_probe(&cause, pms_hotplug_probes.failed, err);
}

/*
 * @mod is NULL for the built-in driver, and must otherwise stay. BTF is read from sysfs
 * before the lock is taken: to lockdep, watch= takes the lock inside sysfs's own.
 */
static void attach(struct module *mod)
{
	const struct pms_btf *kernel;
	struct pms_types own = {};
	int err = 0;

	pms_types_hold();
	kernel = pms_types_kernel();
	if (mod && !IS_ERR(kernel))
		err = pms_types_load(&own, mod->name, kernel);

	mutex_lock(&lock);
	if (!driver.module && !attached && !leaving && hardware_is_there()) {
		driver = (struct pms_driver){ .module = mod };
		if (IS_ERR(kernel))
			pms_cause_btf(&cause, "vmlinux", PTR_ERR(kernel));
		else if (err)
			pms_cause_btf(&cause, mod->name, err);
		else
			attached = understand_driver(mod ? &own.btf : kernel) && follow_driver();
		/* Without a driver nothing is counted, but this one counts unseen. */
		if (!attached && strcmp(cause.id, DRIVER_ABSENT))
			pms_history_blind();
	}
	mutex_unlock(&lock);

	pms_types_free(&own);
	pms_types_release();
}

/* A driver that is loaded again starts with no losses, but the history goes on. */
static void note_losses(void)
{
	if (attached && (pms_hotplug_missed() || pms_tracker_dropped()))
		pms_history_blind();
}

static void detach(void)
{
	note_losses();
	pms_watch_retarget(NULL, &targets);
	pms_counters_detach();
	pms_probes_remove(&pms_hotplug_probes);
	pms_tracker_close();
	pms_verdict_forget();
	attached = false;
	driver_absent();
}

static int review(void)
{
	if (!attached || !pms_driver_is_live(&driver)) {
		pms_watch_retarget(NULL, &targets);
		return attached ? -EAGAIN : 0;
	}
	pms_watch_retarget(&driver, &targets);
	return pms_verdict_renew(&driver);
}

static atomic_t review_due;

/* It waits for the hotplug lock, so one review covers all the steps of an operation. */
static void review_now(struct work_struct *work)
{
	cpus_read_lock();
	atomic_xchg(&review_due, false);
	cpus_read_unlock();

	mutex_lock(&lock);
	review();
	mutex_unlock(&lock);
}

static DECLARE_WORK(review_work, review_now);

/* Both exchanges are full barriers: a review that is due sees what came before this. */
static void review_soon(void)
{
	if (!atomic_xchg(&review_due, true))
		queue_work(queue, &review_work);
}

/* A patched copy may have a longer name, to stand beside the built-in driver. */
static bool is_driver(const struct module *mod)
{
	return strstarts(mod->name, "amd_uncore");
}

/* A kernel breakpoint takes CAP_SYS_ADMIN, which the worker has and the caller may not. */
static void review_and_wait(void)
{
	queue_work(queue, &review_work);
	flush_work(&review_work);
}

static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *mod = data;
	bool vacant;

	if (!is_driver(mod))
		return NOTIFY_DONE;

	mutex_lock(&lock);
	if (state == MODULE_STATE_GOING && mod == driver.module)
		detach();
	vacant = !driver.module;
	mutex_unlock(&lock);

	/* Coming, before its init function; or live, if it overtook our own. */
	if (state != MODULE_STATE_GOING && vacant)
		attach(mod);
	if (state == MODULE_STATE_COMING && READ_ONCE(driver.module) == mod)
		pms_hotplug_expect_driver();
	if (state == MODULE_STATE_LIVE) {
		pms_hotplug_driver_came();
		review_and_wait();
	}
	return NOTIFY_OK;
}

/* Below the kernel's own notifier, which publishes the module's BTF. */
static struct notifier_block module_block = { .notifier_call = module_changed, .priority = -1 };

static int sharing_show(struct seq_file *m, void *unused)
{
	int err = mutex_lock_interruptible(&lock);

	if (err)
		return err;
	if (attached)
		err = pms_files_show_sharing(m, &driver);
	mutex_unlock(&lock);
	return err;
}
DEFINE_SHOW_ATTRIBUTE(sharing);

static int violations_show(struct seq_file *m, void *unused)
{
	int err = mutex_lock_interruptible(&lock);
	const struct pms_rule *rule;

	if (err)
		return err;
	err = review();
	if (!err && attached)
		pms_verdict_show(m);
	for (rule = pms_rules; !attached && rule->name; rule++)
		seq_printf(m, "unchecked rule=%s detail=%s\n", rule->name, cause.detail);
	mutex_unlock(&lock);
	return err;
}
DEFINE_SHOW_ATTRIBUTE(violations);

static int history_show(struct seq_file *m, void *unused)
{
	int err = mutex_lock_interruptible(&lock);

	if (err)
		return err;
	err = review();
	if (!err)
		pms_history_show(m);
	mutex_unlock(&lock);
	return err;
}
DEFINE_SHOW_ATTRIBUTE(history);

void pms_uncore_status(struct seq_file *m)
{
	mutex_lock(&lock);
	if (attached) {
		seq_printf(m, "uncore: attached layout=%s driver=%s missed=%lu dropped=%lu\n",
			   driver.layout.name, driver.module ? driver.module->name : "built-in",
			   pms_hotplug_missed(), pms_tracker_dropped());
		pms_verdict_status(m);
		pms_counters_status(m);
	} else {
		pms_cause_show(m, "uncore", &cause);
	}
	pms_watch_status(m);
	mutex_unlock(&lock);
}

/* Also called before the module's init function and after its exit, with no driver. */
static int watch_set(const char *text, const struct kernel_param *param)
{
	struct pms_targets wanted;
	char why[128];

	if (pms_targets_parse(&wanted, text, nr_cpu_ids, why, sizeof(why))) {
		pr_err("watch: %s\n", why);
		return -EINVAL;
	}
	mutex_lock(&lock);
	targets = wanted;
	review();
	mutex_unlock(&lock);
	return 0;
}

static int watch_get(char *buffer, const struct kernel_param *param)
{
	int i, length = 0;

	for (i = 0; i < targets.count; i++)
		length += sprintf(buffer + length, "%s%s:%d", i ? "," : "", targets.target[i].pmu,
				  targets.target[i].cpu);
	return length + sprintf(buffer + length, "\n");
}

static const struct kernel_param_ops watch_ops = { .set = watch_set, .get = watch_get };
module_param_cb(watch, &watch_ops, NULL, 0600);
MODULE_PARM_DESC(watch, "contexts whose writers to trace: PMU:CPU[,PMU:CPU...]");

int pms_uncore_init(void)
{
	struct module *mod;
	int err;

	queue = alloc_ordered_workqueue(KBUILD_MODNAME, WQ_FREEZABLE);
	if (!queue)
		return -ENOMEM;
	pms_watch_init(review_soon);
	err = pms_hotplug_init(review_soon);
	if (err)
		goto no_hotplug;
	err = register_module_notifier(&module_block);
	if (err)
		goto no_notifier;

	mod = pms_module_get(is_driver);
	attach(mod);
	module_put(mod);
	mutex_lock(&lock);
	if (!attached)
		pr_info("uncore: %s\n", cause.detail);
	mutex_unlock(&lock);
	review_and_wait();
	mutex_lock(&lock);
	pms_history_start();
	mutex_unlock(&lock);

	pms_report_replay(pms_tracker_replay, pms_verdict_replay);
	pms_debugfs_add("uncore", &sharing_fops);
	pms_debugfs_add("violations", &violations_fops);
	pms_debugfs_add("history", &history_fops);
	return 0;

no_notifier:
	pms_hotplug_exit();
no_hotplug:
	pms_watch_exit();
	destroy_workqueue(queue);
	return err;
}

void pms_uncore_exit(void)
{
	/* Under the lock, so that the driver's module stays until it has been let go. */
	mutex_lock(&lock);
	leaving = true;
	detach();
	mutex_unlock(&lock);

	unregister_module_notifier(&module_block);
	pms_hotplug_exit();
	pms_watch_exit();
	destroy_workqueue(queue);
	pms_history_exit();
}
