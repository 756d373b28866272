// SPDX-License-Identifier: GPL-2.0
/* Each faulty driver of tools/testing/drivers/mutants, caught under its rule. Needs naples. */

#include "harness.h"
#include "scope.h"

FIXTURE_WITH_UNDO(mutant) {
};

FIXTURE_VARIANT(mutant) {
	const char *driver, *rule;
};

FIXTURE_VARIANT_ADD(mutant, stock) { "stock", NULL };
FIXTURE_VARIANT_ADD(mutant, merged_nodes) { "merged_nodes", "sharing" };
FIXTURE_VARIANT_ADD(mutant, split_cache) { "split_cache", "sharing" };
FIXTURE_VARIANT_ADD(mutant, no_context) { "no_context", "sharing" };
FIXTURE_VARIANT_ADD(mutant, double_get) { "double_get", "refcount" };
FIXTURE_VARIANT_ADD(mutant, no_put) { "no_put", "refcount" };
FIXTURE_VARIANT_ADD(mutant, stale_owner) { "stale_owner", "owner" };
FIXTURE_VARIANT_ADD(mutant, two_owners) { "two_owners", "cpumask" };
FIXTURE_VARIANT_ADD(mutant, lost_bit) { "lost_bit", "cpumask" };
FIXTURE_VARIANT_ADD(mutant, no_migration) { "no_migration", "event-cpu" };
FIXTURE_VARIANT_ADD(mutant, no_remap) { "no_remap", "event-cpu" };
FIXTURE_VARIANT_ADD(mutant, slot_leak) { "slot_leak", "counter-slot" };
FIXTURE_VARIANT_ADD(mutant, slot_unmarked) { "slot_unmarked", "counter-slot" };
FIXTURE_VARIANT_ADD(mutant, zero_counters) { "zero_counters", "no-counters" };
FIXTURE_VARIANT_ADD(mutant, junk_owner) { "junk_owner", "corrupt" };

FIXTURE_SETUP(mutant)
{
	NEED_DRIVER(variant->driver);
	load_pmuscope("");
	load_driver(variant->driver);
}

/* The same ordinary use for every driver, up to the first complaint. */
static char *use_driver(int *kept)
{
	struct pmus pmus;
	char *violations;

	find_pmus(&pmus);
	for (int step = 0; !*(violations = scope_file("violations")) && step < 5; step++) {
		if (step == 0)
			*kept = open_timed(pmu_of_unit(&pmus, UNIT_NODE), 5);
		else if (step == 1)
			close(open_timed(pmu_of_unit(&pmus, UNIT_CACHE), 4));
		else
			set_online(step == 4 ? 6 : 4, step == 3);
	}
	return violations;
}

TEST_F(mutant, breaks_the_expected_rule)
{
	int event = -1, status;
	char *violations = use_driver(&event);

	if (variant->rule) {
		TH_LOG("%.*s", (int)strcspn(violations, "\n"), violations);
		EXPECT_TRUE(check_finds(variant->rule, NULL));
	} else {
		EXPECT_STREQ("", violations);
		run(&status, "pmuscope check");
		EXPECT_EQ(0, status);
	}
	/* An open event pins the driver. */
	close(event);
}

FIXTURE_WITH_UNDO(history) {
};

FIXTURE_SETUP(history)
{
	NEED_DRIVER("no_context");
	load_pmuscope("");
}

/* Their rule and PMU are the same, and no context tells them apart. */
TEST_F(history, has_each_cache_that_lacked_a_context)
{
	int caches = 0;

	for_each_cpu_in(cpu, &machine()->cpus) {
		cpu_set_t cpus = siblings(UNIT_CACHE, cpu);

		caches += cpu == next_cpu(&cpus, -1);
	}
	ASSERT_GT(caches, 1);
	load_driver("no_context");
	unload_driver();
	EXPECT_EQ(caches, count_with(scope_file("history"), "past rule=sharing pmu=amd_l3 "));
}

TEST_HARNESS_MAIN
