/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMS_LOG_H
#define PMS_LOG_H

#include <linux/printk.h>
#include <linux/ratelimit.h>

/*
 * Like pr_debug_ratelimited(), whose ten lines would cut short the story of a
 * single hotplug step: one CPU can share a dozen contexts.
 */
#define PMS_LOG_INTERVAL	(5 * HZ)
#define PMS_LOG_BURST		1000

#ifdef CONFIG_DYNAMIC_DEBUG
#define pms_debug(fmt, ...)							\
do {										\
	static DEFINE_RATELIMIT_STATE(limit, PMS_LOG_INTERVAL, PMS_LOG_BURST);	\
	DEFINE_DYNAMIC_DEBUG_METADATA(site, pr_fmt(fmt));			\
										\
	if (DYNAMIC_DEBUG_BRANCH(site) && __ratelimit(&limit))			\
		__dynamic_pr_debug(&site, pr_fmt(fmt), ##__VA_ARGS__);		\
} while (0)
#else
#define pms_debug(fmt, ...) no_printk(fmt, ##__VA_ARGS__)
#endif

#endif
