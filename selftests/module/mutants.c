// SPDX-License-Identifier: GPL-2.0
/* Each faulty driver of ../drivers/mutants, caught under its rule. Needs naples. */
#include <kselftest_harness.h>

#include "scope.h"

FIXTURE(mutant) {
};

FIXTURE_VARIANT(mutant) {
	const char *driver, *rule;
};

#define MUTANT(name, broken) FIXTURE_VARIANT_ADD(mutant, name) { #name, broken }

MUTANT(stock, NULL);
MUTANT(merged_nodes, "sharing");
MUTANT(split_cache, "sharing");
MUTANT(no_context, "sharing");
MUTANT(double_get, "refcount");
MUTANT(no_put, "refcount");
MUTANT(stale_owner, "owner");
MUTANT(two_owners, "cpumask");
MUTANT(lost_bit, "cpumask");
MUTANT(no_migration, "event-cpu");
MUTANT(no_remap, "event-cpu");
MUTANT(slot_leak, "counter-slot");
MUTANT(slot_unmarked, "counter-slot");
MUTANT(zero_counters, "no-counters");
MUTANT(junk_owner, "corrupt");

FIXTURE_SETUP(mutant)
{
	NEED_MODULE();
	NEED(exists(driver_file(variant->driver)), "needs the lab's variants of the driver");
	load_pmuscope("");
	load_driver(variant->driver);
}

FIXTURE_TEARDOWN(mutant)
{
	undo_all();
}

/* The same ordinary use for every driver, up to the first complaint. */
static char *use_driver(int *kept)
{
	struct pmus pmus;
	char *verdict;

	find_pmus(&pmus);
	for (int step = 0; !*(verdict = scope_file("violations")) && step < 5; step++) {
		if (step == 0)
			*kept = open_timed(pmu_of_unit(&pmus, UNIT_NODE), 5);
		else if (step == 1)
			close(open_timed(pmu_of_unit(&pmus, UNIT_CACHE), 4));
		else
			set_online(step == 4 ? 6 : 4, step == 3);
	}
	return verdict;
}

TEST_F(mutant, breaks_the_expected_rule)
{
	int event = -1, status;
	char *verdict = use_driver(&event);

	if (variant->rule) {
		TH_LOG("%.*s", (int)strcspn(verdict, "\n"), verdict);
		EXPECT_TRUE(check_finds(variant->rule, NULL));
	} else {
		EXPECT_STREQ("", verdict);
		run(&status, "pmuscope check");
		EXPECT_EQ(0, status);
	}
	/* An open event pins the driver. */
	close(event);
}

TEST_HARNESS_MAIN
