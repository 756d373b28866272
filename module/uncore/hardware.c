// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>
#include <linux/percpu.h>
#include <linux/smp.h>

#include "kernel/compat.h"
#include "uncore/hardware.h"

#define LEAF_FEATURES		0x80000001
#define  FEATURE_TOPOLOGY	BIT(22)
#define  FEATURE_NODE_COUNTERS	BIT(24)
#define  FEATURE_CACHE_COUNTERS	BIT(28)
#define LEAF_CACHES		0x8000001d
#define  CACHE_TYPE		GENMASK(4, 0)
#define  CACHE_OTHER_THREADS	GENMASK(25, 14)
#define LEAF_IDS		0x8000001e
#define  IDS_NODE		GENMASK(7, 0)
#define LEAF_PERFMON		0x80000022
#define  PERFMON_V2		BIT(0)
#define  PERFMON_NODE_COUNTERS	GENMASK(15, 10)
#define  PERFMON_UMC_COUNTERS	GENMASK(23, 16)

#define MAX_CACHES		8
#define ZEN1_CACHE_SHIFT	3

struct ids {
	bool known;
	u32 apic;
	int node, cache;
};

static DEFINE_PER_CPU(struct ids, cpu_ids);

bool pms_hardware_is_amd(void)
{
	return boot_cpu_data.x86_vendor == X86_VENDOR_AMD ||
	       boot_cpu_data.x86_vendor == X86_VENDOR_HYGON;
}

bool pms_hardware_has(enum pms_unit unit)
{
	u32 features = cpuid_ecx(LEAF_FEATURES);

	if (!(features & FEATURE_TOPOLOGY))
		return false;
	if (unit == PMS_UNIT_UMC)
		return pms_hardware_counters(unit) > 0;
	return features & (unit == PMS_UNIT_NODE ? FEATURE_NODE_COUNTERS : FEATURE_CACHE_COUNTERS);
}

static unsigned int threads_per_last_cache(void)
{
	unsigned int index, eax, ebx, ecx, edx, threads = 1;

	for (index = 0; index < MAX_CACHES; index++) {
		cpuid_count(LEAF_CACHES, index, &eax, &ebx, &ecx, &edx);
		if (!FIELD_GET(CACHE_TYPE, eax))
			break;
		threads = FIELD_GET(CACHE_OTHER_THREADS, eax) + 1;
	}
	return threads;
}

void pms_hardware_read_here(void)
{
	struct ids *ids = this_cpu_ptr(&cpu_ids);

	if (ids->known)
		return;
	ids->apic = cpuid_eax(LEAF_IDS);
	ids->node = FIELD_GET(IDS_NODE, cpuid_ecx(LEAF_IDS));
	ids->cache = ids->apic >> get_count_order(threads_per_last_cache());
	/* Pairs with ids_of(). */
	smp_store_release(&ids->known, true);
}

static const struct ids *ids_of(unsigned int cpu)
{
	const struct ids *ids = per_cpu_ptr(&cpu_ids, cpu);

	/* Pairs with pms_hardware_read_here(). */
	return smp_load_acquire(&ids->known) ? ids : NULL;
}

static bool is_unknown(int cpu, void *unused)
{
	return !ids_of(cpu);
}

static void read_remotely(void *unused)
{
	pms_hardware_read_here();
}

void pms_hardware_read_all(void)
{
	on_each_cpu_cond(is_unknown, read_remotely, NULL, true);
}

int pms_hardware_domain(unsigned int cpu, enum pms_unit unit)
{
	const struct ids *ids = ids_of(cpu);

	if (!ids)
		return -1;
	return unit == PMS_UNIT_CACHE ? ids->cache : ids->node;
}

int pms_hardware_counters(enum pms_unit unit)
{
	unsigned int eax = 0, ebx, umcs, edx;

	if (unit == PMS_UNIT_CACHE)
		return boot_cpu_data.x86 >= 0x17 ? 6 : 4;
	if (boot_cpu_data.extended_cpuid_level >= LEAF_PERFMON)
		cpuid(LEAF_PERFMON, &eax, &ebx, &umcs, &edx);
	if (!(eax & PERFMON_V2))
		return unit == PMS_UNIT_NODE ? 4 : -1;
	if (unit == PMS_UNIT_NODE)
		return FIELD_GET(PERFMON_NODE_COUNTERS, ebx);
	return umcs ? FIELD_GET(PERFMON_UMC_COUNTERS, ebx) / hweight32(umcs) : -1;
}

bool pms_hardware_caches_disputed(void)
{
	unsigned int a, b;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_HYGON &&
	    (boot_cpu_data.x86 != 0x17 || boot_cpu_data.x86_model > 0x1f))
		return false;

	for_each_online_cpu(a) {
		for_each_online_cpu(b) {
			const struct ids *x = ids_of(a), *y = ids_of(b);
			bool by_cpuid, by_quirk;

			if (!x || !y)
				continue;
			by_cpuid = x->cache == y->cache;
			by_quirk = x->apic >> ZEN1_CACHE_SHIFT == y->apic >> ZEN1_CACHE_SHIFT;
			if (by_cpuid != by_quirk)
				return true;
		}
	}
	return false;
}
