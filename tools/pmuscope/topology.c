// SPDX-License-Identifier: GPL-2.0
/* Which node and cache each CPU belongs to, according to CPUID. */
#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "affinity.h"
#include "output.h"
#include "sysfs.h"
#include "topology.h"

#define FEATURE_TOPOLOGY	0x00400000
#define HYGON_EBX		0x6f677948	/* "Hygo" */
#define MAX_CACHES		8

enum { VENDOR, SIGNATURE, FEATURES, IDS, CACHES, LEAVES = CACHES + MAX_CACHES };

struct leaf {
	uint32_t eax, ebx, ecx, edx;
};

/* A leaf and its index, in the form of an offset into /dev/cpu/N/cpuid. */
static uint64_t address_of(int leaf)
{
	static const uint32_t numbers[] = {
		[VENDOR] = 0, [SIGNATURE] = 1, [FEATURES] = 0x80000001, [IDS] = 0x8000001e,
	};

	return leaf < CACHES ? numbers[leaf] : (uint64_t)(leaf - CACHES) << 32 | 0x8000001d;
}

static bool is_zen1(uint32_t signature)
{
	unsigned int family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
	unsigned int model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);

	return family == 0x17 && model <= 0x1f;
}

static struct place decode(const struct leaf leaves[LEAVES])
{
	unsigned int threads = 0, shift = 0;

	for (int i = CACHES; i < LEAVES && (leaves[i].eax & 0x1f); i++)
		threads = (leaves[i].eax >> 14 & 0xfff) + 1;
	while (1U << shift < threads)
		shift++;

	return (struct place){
		.known = threads && (leaves[FEATURES].ecx & FEATURE_TOPOLOGY),
		.quirk = leaves[VENDOR].ebx == HYGON_EBX || is_zen1(leaves[SIGNATURE].eax),
		.apic = leaves[IDS].eax,
		.node = leaves[IDS].ecx & 0xff,
		.cache = leaves[IDS].eax >> shift,
	};
}

static bool ask_device(struct leaf leaves[LEAVES], int cpu)
{
	char *path = memory_printf("/dev/cpu/%d/cpuid", cpu);
	int fd = open(path, O_RDONLY | O_CLOEXEC), i = 0;

	free(path);
	if (fd < 0)
		return false;
	while (i < LEAVES &&
	       pread(fd, &leaves[i], sizeof(*leaves), (off_t)address_of(i)) == sizeof(*leaves))
		i++;
	close(fd);
	return i == LEAVES;
}

static bool visit(struct leaf leaves[LEAVES], int cpu)
{
	struct cpus only = {}, after;

	cpus_add(&only, cpu);
	if (!affinity_set(&only))
		return false;
	for (int i = 0; i < LEAVES; i++)
		__cpuid_count((uint32_t)address_of(i), (uint32_t)(address_of(i) >> 32),
			      leaves[i].eax, leaves[i].ebx, leaves[i].ecx, leaves[i].edx);
	/* Had the CPU gone offline meanwhile, the kernel would have moved the thread. */
	return affinity_get(&after) && !memcmp(only.bits, after.bits, sizeof(only.bits));
}

void topology_read(struct place *places, const struct cpus *cpus)
{
	struct cpus home, allowed;
	struct leaf leaves[LEAVES];
	bool can_return = affinity_get(&home);

	sysfs_housekeeping(&allowed, cpus);
	for_each_cpu(cpu, cpus)
		if (ask_device(leaves, cpu) ||
		    (can_return && cpus_has(&allowed, cpu) && visit(leaves, cpu)))
			places[cpu] = decode(leaves);
	if (can_return)
		affinity_set(&home);
}

/* "0x8000001e 0x00: eax=0x00000004 ebx=0x00000004 ecx=0x00000001 edx=0x00000000" */
static bool parse_leaf(char *line, uint64_t *address, struct leaf *leaf)
{
	uint32_t numbers[6];

	for (int i = 0; i < 6; i++) {
		line = strstr(line, "0x");
		if (!line)
			return false;
		numbers[i] = strtoul(line, &line, 16);
	}
	*address = (uint64_t)numbers[1] << 32 | numbers[0];
	*leaf = (struct leaf){ numbers[2], numbers[3], numbers[4], numbers[5] };
	return true;
}

int topology_read_dump(struct place *places, const struct cpus *cpus, const char *path)
{
	FILE *file = fopen(path, "re");
	struct leaf leaves[LEAVES] = {}, leaf;
	bool has_ids = false;
	uint64_t address;
	char line[256];
	long cpu = -1;

	if (!file)
		return output_problem("unreadable", "cannot read %s: %s; check --cpuid", path,
				      strerror(errno));
	while (fgets(line, sizeof(line), file) && *line) {
		if (!strncmp(line, "CPU ", 4)) {
			cpu = strtol(line + 4, NULL, 10);
			memset(leaves, 0, sizeof(leaves));
			has_ids = false;
		}
		if (cpu < 0 || cpu >= MAX_CPUS || !cpus_has(cpus, (int)cpu) ||
		    !parse_leaf(line, &address, &leaf))
			continue;
		for (int i = 0; i < LEAVES; i++)
			if (address == address_of(i))
				leaves[i] = leaf;
		has_ids |= address == address_of(IDS);
		if (has_ids)
			places[cpu] = decode(leaves);
	}
	fclose(file);
	if (cpu < 0)
		return output_problem("malformed", "%s names no CPU; give the output of 'cpuid -r'",
				      path);
	return 0;
}
