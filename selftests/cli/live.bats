#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# "pmuscope map" against the real module. Cases are few, since bats is slow under
# emulation; map.bats has the rest.

bats_require_minimum_version 1.5.0

PMUS=/sys/bus/event_source/devices

teardown()
{
	[[ ! -d /sys/module/pmuscope ]] || rmmod pmuscope
}

# Prints "PMU CPU" for each bit of each uncore PMU's cpumask.
sysfs_owners()
{
	local pmu range cpu mask

	for pmu in "$PMUS"/amd_{nb,l2,df,l3,umc_*}; do
		[[ -e $pmu ]] || continue
		read -r mask <"$pmu/cpumask"
		for range in ${mask//,/ }; do
			for ((cpu = ${range%-*}; cpu <= ${range#*-}; cpu++)); do
				echo "${pmu##*/} $cpu"
			done
		done
	done
}

expected_cause()
{
	if ! grep -qE 'AuthenticAMD|HygonGenuine' /proc/cpuinfo; then
		echo not-amd
	elif ! grep -qE ' perfctr_(nb|l2|llc)\b' /proc/cpuinfo; then
		echo no-counters
	else
		echo driver-absent
	fi
}

@test "map shows the owners that sysfs shows, or why there are none" {
	local owners

	insmod "$PMUSCOPE_KO"
	owners=$(sysfs_owners | sort)
	if [[ $owners ]]; then
		run -0 pmuscope map --json
		jq -r 'select(.type == "context") | "\(.pmu) \(.owner)"' <<<"$output" | sort |
			diff - <(echo "$owners")
	else
		run -2 pmuscope map
		[[ $output == "pmuscope: $(expected_cause): "?* ]]
	fi
}

@test "map names what is missing: the module, debugfs or root" {
	local command

	run -2 pmuscope map
	[[ $output == 'pmuscope: not-loaded: '* ]]

	run -2 unshare --mount sh -c 'umount -a -l -t debugfs && exec pmuscope map'
	[[ $output == 'pmuscope: no-debugfs: '* ]]

	# By descriptor, since the command may be where only root can reach it.
	insmod "$PMUSCOPE_KO"
	command=$(command -v pmuscope)
	run -2 setpriv --reuid 65534 --regid 65534 --clear-groups /proc/self/fd/0 map <"$command"
	[[ $output == 'pmuscope: not-root: '* ]]
}
