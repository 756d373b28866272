// SPDX-License-Identifier: GPL-2.0
/* The observe= parameter: arms a part's probes for the log, with no tracepoint enabled. */
#include <linux/moduleparam.h>
#include <linux/string.h>

#include "uncore/uncore.h"
#include "why/why.h"

#define SEPARATORS ", \t\r\n"

static const struct {
	const char *name;
	struct pms_probes *probes;
} parts[] = {
	{ "uncore", &pms_uncore_event_probes },
	{ "why", &pms_why_probes },
};

/* Under the kernel's lock for this module's parameters. */
static unsigned long observed;

static int parse(const char *text, unsigned long *wanted)
{
	for (*wanted = 0; *(text += strspn(text, SEPARATORS)); text += strcspn(text, SEPARATORS)) {
		int i, length = strcspn(text, SEPARATORS);

		for (i = 0; i < ARRAY_SIZE(parts); i++)
			if (length == strlen(parts[i].name) &&
			    !strncasecmp(text, parts[i].name, length))
				break;
		if (i == ARRAY_SIZE(parts)) {
			pr_err("observe: there is no part \"%*pE\"; see modinfo pmuscope\n",
			       min(length, 32), text);
			return -EINVAL;
		}
		*wanted |= BIT(i);
	}
	return 0;
}

static void release(unsigned long mask)
{
	int i;

	for_each_set_bit(i, &mask, ARRAY_SIZE(parts))
		pms_probes_put(parts[i].probes);
}

static int observe_set(const char *text, const struct kernel_param *param)
{
	unsigned long wanted;
	int i, err = parse(text, &wanted);

	if (err)
		return err;
	for_each_set_bit(i, &wanted, ARRAY_SIZE(parts)) {
		err = pms_probes_get(parts[i].probes);
		if (err) {
			release(wanted & (BIT(i) - 1));
			return err;
		}
	}
	release(observed);
	observed = wanted;
	return 0;
}

static int observe_get(char *buffer, const struct kernel_param *param)
{
	int i, length = 0;

	for_each_set_bit(i, &observed, ARRAY_SIZE(parts))
		length += sprintf(buffer + length, "%s%s", length ? "," : "", parts[i].name);
	return length + sprintf(buffer + length, "\n");
}

static const struct kernel_param_ops observe_ops = { .set = observe_set, .get = observe_get };
module_param_cb(observe, &observe_ops, NULL, 0644);
MODULE_PARM_DESC(observe, "parts to probe for dynamic debug's sake: uncore, why");
