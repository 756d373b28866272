#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In the lab: each test below passes on the unchanged driver, and fails on one that
# ../drivers/mutants has broken in just what the test checks.

cases=(
	'split_cache	discovery	amd_l3.cpumask_has_one_online_cpu_of_each_domain'
	'wide_event	discovery	amd_l3.each_format_file_names_config_bits_of_its_own'
	'no_remap	creation	amd_df.event_opened_on_any_sibling_moves_to_the_owner'
	'can_sample	creation	amd_l3.sampling_by_period_is_eopnotsupp'
	'can_exclude	creation	amd_df.each_exclude_bit_is_einval'
	'double_count	counting	amd_l3.disabled_event_counts_once_enabled'
	'slot_leak	counting	amd_df.pinned_events_starve_the_others_until_one_is_closed'
	'slot_unmarked	counting	amd_l3.pinned_event_without_a_counter_reads_as_end_of_file'
	'zero_counters	sweep		amd_df.the_request_that_crashed_an_a10_counts'
	'no_migration	hotplug		amd_l3.events_count_on_through_the_removal_of_their_owner'
	'lost_bit	hotplug		amd_df.domain_keeps_one_owner_as_its_cpus_come_and_go'
)

# result DRIVER PROGRAM TEST
result()
{
	insmod "$LAB_MODULES/amd_uncore_$1.ko" || return
	"$INSTALLED/uncore/$2" -r "uncore.$3" 2>&1 | sed -n 's/^\(ok\|not ok\) 1 [^#]*$/\1/p'
	rmmod "$(sed -n '1s/ .*//p' /proc/modules)"
}

status=0
echo "1..${#cases[@]}"
for i in "${!cases[@]}"; do
	read -r mutant program test <<<"${cases[i]}"
	results="$(result stock "$program" "$test"), $(result "$mutant" "$program" "$test")"
	if [[ $results != 'ok, not ok' ]]; then
		printf '# unchanged and mutated: %s\nnot ' "${results//ok/OK}"
		status=1
	fi
	echo "ok $((i + 1)) $mutant fails $test"
done
exit "$status"
