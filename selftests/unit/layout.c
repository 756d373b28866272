// SPDX-License-Identifier: GPL-2.0
/* Telling the driver's layouts apart, on BTF that libbpf writes. */
#include "uncore/layout.h"
#include "open_btf.h"

enum { CLASSIC = 1, INLINE = 2, TIMER = 4, NO_COUNTER_TYPES = 8, WIDE_COUNT = 16 };

struct member {
	const char *name;
	int type;
};

/* Member n is at 64 n, and one with no type is left out. */
static int add_struct(struct btf *btf, const char *name, const struct member *m)
{
	int id = btf__add_struct(btf, name, 1024);

	for (int i = 0; m[i].name; i++)
		if (m[i].type)
			btf__add_field(btf, m[i].name, m[i].type, i * 64 * 8, 0);
	return id;
}

static void add_driver(struct btf *btf, int features)
{
	int byte = btf__add_int(btf, "char", 1, 0), word = btf__add_int(btf, "int", 4, 0);
	int wide = btf__add_int(btf, "long", 8, 0), mask = btf__add_struct(btf, "cpumask", 8);
	int pmu = btf__add_struct(btf, "pmu", 8), timer = btf__add_struct(btf, "hrtimer", 8);
	int event = btf__add_ptr(btf, btf__add_struct(btf, "perf_event", 8));
	bool classic = features & CLASSIC, timed = features & TIMER;
	int ctx, uncore_pmu;

	ctx = add_struct(btf, classic ? "amd_uncore" : "amd_uncore_ctx", (struct member[]){
		{ "id", classic ? word : 0 },
		{ "refcnt", features & WIDE_COUNT ? wide : word },
		{ "cpu", word },
		{ "events", features & INLINE ? btf__add_array(btf, word, event, 0) :
						btf__add_ptr(btf, event) },
		{ "num_counters", classic ? word : 0 },
		{ "rdpmc_base", classic ? word : 0 },
		{ "msr_base", classic ? word : 0 },
		{ "pmu", classic ? btf__add_ptr(btf, pmu) : 0 },
		{ "active_mask", classic ? btf__add_ptr(btf, mask) :
				 timed ? btf__add_array(btf, word, wide, 1) : 0 },
		{ "nr_active", timed ? word : 0 },
		{ "hrtimer", timed ? timer : 0 },
		{} });
	if (classic)
		return;
	uncore_pmu = add_struct(btf, "amd_uncore_pmu", (struct member[]){
		{ "name", btf__add_array(btf, word, byte, 16) },
		{ "num_counters", word },
		{ "rdpmc_base", word },
		{ "active_mask", mask },
		{ "pmu", pmu },
		{ "ctx", btf__add_ptr(btf, btf__add_ptr(btf, ctx)) },
		{} });
	if (features & NO_COUNTER_TYPES)
		return;
	add_struct(btf, "amd_uncore", (struct member[]){
		{ "pmus", btf__add_ptr(btf, uncore_pmu) },
		{ "num_pmus", word },
		{ "init_done", byte },
		{ "scan", btf__add_ptr(btf, 0) },
		{} });
}

/* The layout's name or the reason for refusal. A negative @module has no types of its own. */
static const char *judge(struct pms_layout *layout, int built_in, int module)
{
	struct btf *kernel = btf__new_empty(), *own;
	struct pms_btf base, split;
	static char why[128];
	int err;

	add_driver(kernel, built_in);
	own = btf__new_empty_split(kernel);
	if (module >= 0)
		add_driver(own, module);
	open_btf(&base, kernel, NULL);
	open_btf(&split, own, &base);
	err = pms_layout_read(layout, &split, why, sizeof(why));
	pms_btf_close(&split);
	pms_btf_close(&base);
	btf__free(own);
	btf__free(kernel);
	return err ? why : layout->name;
}

static void each_known_layout_is_named(void **state)
{
	struct pms_layout layout;

	assert_string_equal("G2", judge(&layout, CLASSIC | INLINE, -1));
	assert_string_equal("G3", judge(&layout, CLASSIC, -1));
	assert_int_equal(7 * 64, layout.ctx.pmu);
	assert_string_equal("G5", judge(&layout, 0, -1));
	assert_int_equal(-1, layout.ctx.timer);
	assert_string_equal("G6", judge(&layout, TIMER, -1));
	assert_string_equal("G7", judge(&layout, TIMER | INLINE, -1));
	assert_int_equal(1 * 64, layout.ctx.refcnt);
	assert_int_equal(2 * 64, layout.ctx.owner);
	assert_int_equal(5 * 64, layout.pmu.ctx);
}

static void a_module_is_judged_by_its_own_types(void **state)
{
	struct pms_layout layout;

	assert_string_equal("G7", judge(&layout, CLASSIC, TIMER | INLINE));
	assert_string_equal("there is no struct amd_uncore", judge(&layout, 0, NO_COUNTER_TYPES));
}

static void any_other_layout_is_refused_with_the_mismatch(void **state)
{
	struct pms_layout layout;

	assert_string_equal("member refcnt of struct amd_uncore_ctx has another type",
			    judge(&layout, WIDE_COUNT, -1));
	assert_string_equal("struct amd_uncore_ctx mixes members of different layouts",
			    judge(&layout, INLINE, -1));
}

int main(void)
{
	const struct CMUnitTest layout[] = {
		cmocka_unit_test(each_known_layout_is_named),
		cmocka_unit_test(a_module_is_judged_by_its_own_types),
		cmocka_unit_test(any_other_layout_is_refused_with_the_mismatch),
	};

	return cmocka_run_group_tests(layout, NULL, NULL);
}
