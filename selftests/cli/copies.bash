# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Directories that stand in for debugfs and sysfs, for the tests of "pmuscope check".

# shellcheck disable=SC2034,SC2154 # the tests use the constants, and "exits" sets $output
RULES=$(sed -n 's/^\t\t\.name = \("[a-z-]*"\),$/\1/p' \
	"${BASH_SOURCE[0]%/*}/../../module/core/rules.c" | paste -sd,)
NR_RULES=$(wc -w <<<"${RULES//,/ }")
ZEN1=0x00800f12
ZEN3=0x00a00f11
ZEN4=0x00a10f11

setup()
{
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p debug/pmuscope sys/devices/system/cpu sys/bus/event_source/devices
	echo 0-3 >sys/devices/system/cpu/online
	echo 'uncore: attached layout=G5 driver=built-in missed=0 dropped=0' >debug/pmuscope/status
	printf '%s\n' 'pmu name=amd_df unit=node counters=4 cpumask=0' \
		'ctx pmu=amd_df id=1 domain=0 socket=0 owner=0 refcnt=4 cpus=0-3' >debug/pmuscope/uncore
	: >debug/pmuscope/violations
}

# machine SIGNATURE CPUS-PER-SOCKET APIC-IDS-PER-CACHE: 8 CPUs, 4 to a node, 2 to a cache.
machine()
{
	local cpu dir=sys/devices/system/cpu leaf='   %s 0x%02x: eax=0x%08x ebx=0x0 ecx=0x%08x edx=0x0\n'

	echo 0-7 | tee "$dir/online" >"$dir/present"
	mkdir -p "$dir"/cpu{0..7}/topology
	# shellcheck disable=SC2059 # one format for all leaves
	for cpu in {0..7}; do
		echo $((cpu / $2)) >"$dir/cpu$cpu/topology/physical_package_id"
		echo "CPU $cpu:"
		printf "$leaf" 0x00000001 0 "$1" 0 0x80000001 0 0 $((1 << 22)) \
			0x8000001d 0 0x21 0 0x8000001d 1 $((($3 - 1) << 14 | 0x63)) 0 \
			0x8000001e 0 $(((cpu >> 1) * $3 + cpu % 2)) $((cpu / 4))
	done >cpuid
	mask amd_df 0,4
	mask amd_l3 0,2,4,6
}

# counters EBX:ECX EBX:ECX: a Zen 4 with all counters, and this leaf 0x80000022 on each node.
counters()
{
	local node=0 pair

	machine $ZEN4 4 2
	sed -i '/^ *0x80000001/s/ecx=0x00400000/ecx=0x11400000/' cpuid
	for pair; do
		sed -i "/^ *0x8000001e.*ecx=0x0000000$((node++))/a\\
   0x80000022 0x00: eax=0x1 ebx=${pair%:*} ecx=${pair#*:} edx=0x0" cpuid
	done
}

# umcs OWNER...: a PMU for each.
umcs()
{
	local n=0 owner

	rm -rf sys/bus/event_source/devices/amd_umc_*
	for owner; do
		mask "amd_umc_$((n++))" "$owner"
	done
}

mask()
{
	mkdir -p "sys/bus/event_source/devices/$1"
	echo "$2" >"sys/bus/event_source/devices/$1/cpumask"
}

violations()
{
	printf '%s\n' "$@" >>debug/pmuscope/violations
}

# check STATUS [OPTION...]: leaves the output on one line in $flat.
check()
{
	exits "$1" --separate-stderr pmuscope check --debugfs debug --sysfs sys "${@:2}"
	flat=$(tr -s ' \n' ' ' <<<"$output")
}

# alone STATUS VIOLATIONS: without the module. VIOLATIONS is "RULE PMU CPU", joined by ", ".
alone()
{
	rm -rf debug/pmuscope
	check "$1" --cpuid cpuid --json
	json 'map(select(.rule) | "\(.rule) \(.pmu) \(.cpu)") | join(", ")' "\"$2\""
}

# json FILTER EXPECTED, over all lines at once. The summary, which must come last, is left out.
json()
{
	# From 1.7 on, jq keeps a number's trailing zeros unless it has computed with it.
	diff <(jq -cs "select(.[-1].type == \"summary\") | .[:-1] | $1 |
		       walk(if type == \"number\" then . + 0 else . end)" <<<"$output") - <<<"$2"
}

# summary FILTER EXPECTED
summary()
{
	diff <(jq -cs ".[-1] | $1" <<<"$output") - <<<"$2"
}
