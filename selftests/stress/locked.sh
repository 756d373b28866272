#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: locked.sh SIGNED-MODULE
#
# In a guest of four CPUs under integrity lockdown, where $PMUSCOPE_KO is not signed.

# shellcheck disable=SC2317 # the cases are called by name
set -u

signed=$1
CPU=/sys/devices/system/cpu
NOBODY=(setpriv --reuid nobody --regid nogroup --clear-groups)

# shows PATTERN COMMAND...: fails the case unless COMMAND's output has PATTERN.
shows()
{
	local output

	output=$("${@:2}" 2>&1) || :
	grep -qE "$1" <<<"$output" || { echo "${*:2} does not show $1: $output" && false; }
}

the_kernel_is_locked_down()
{
	shows '\[integrity\]' cat /sys/kernel/security/lockdown
}

an_unsigned_module_is_refused_and_each_command_says_how_to_sign()
{
	local command

	shows 'Operation not permitted' insmod "$PMUSCOPE_KO"
	for command in map check events watch why 'pmi -d 0.1'; do
		# shellcheck disable=SC2086 # a command and its options
		shows 'locked down.*mokutil.*make sign' pmuscope $command
	done
}

a_signed_module_loads_with_every_part_attached()
{
	insmod "$signed" watch=amd_l3:2 dyndbg=+p
	[[ $(grep -c ': attached\|: armed' /sys/kernel/debug/pmuscope/status) -eq 5 ]]
}

map_and_check_work()
{
	shows '"pmu":"amd_l3".*"owner":2' pmuscope map --json
	pmuscope check
}

tracepoints_the_write_watch_and_the_log_follow_a_hotplug_step()
{
	trace-cmd record -e pmuscope -o /tmp/trace.dat sh -c "echo 0 >$CPU/cpu2/online"
	shows 'uncore_ctx_migrate: +pmu=amd_l3' trace-cmd report /tmp/trace.dat
	shows 'uncore_ctx_write: +pmu=amd_l3' trace-cmd report /tmp/trace.dat
	shows 'pmuscope: .*migrate.*amd_l3' dmesg
	shows 'CPU 2 joined' pmuscope watch -- sh -c "echo 1 >$CPU/cpu2/online"
}

why_and_events_work()
{
	shows paranoid-all pmuscope why --user nobody -- perf stat -e cs true
	shows amd_df perf stat -a -e amd_df/event=0/ pmuscope events
}

# This slow kernel may have lowered its sample rate so far that no counter fires.
pmi_names_a_sampling_process()
{
	echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
	shows '"source":"perf.*"observed"|"observed".*"source":"perf' \
		perf record -o /dev/null -e cycles -c 5000000 -a -- \
		sh -c 'timeout 8 sh -c "while :; do :; done" & pmuscope pmi -d 3 --json; wait'
}

an_ordinary_user_is_told_to_be_root()
{
	local command

	for command in map check events watch why 'pmi -d 0.1'; do
		# shellcheck disable=SC2086 # a command and its options
		shows 'run pmuscope as root' "${NOBODY[@]}" pmuscope $command
	done
}

# Root's view shows that the search can find one.
an_ordinary_user_reads_no_kernel_address()
{
	local search=(grep -rIsE 'ffff[0-9a-f]{12}' /sys/module/pmuscope /proc/modules
		      /sys/kernel/debug/pmuscope /sys/kernel/debug/kprobes)

	shows ffff "${search[@]}"
	[[ -z $("${NOBODY[@]}" "${search[@]}") ]]
	[[ $(dmesg | grep pmuscope: | grep -cE 'ffff[0-9a-f]{12}') -eq 0 ]]
}

it_unloads()
{
	rmmod pmuscope
}

mapfile -t cases < <(sed -n 's/()$//p' "$0" | grep -vx shows)
echo "1..${#cases[@]}"
for i in "${!cases[@]}"; do
	(set -e; "${cases[i]}") 2>&1 | sed 's/^/#   /'
	((PIPESTATUS[0] == 0)) || printf 'not '
	echo "ok $((i + 1)) ${cases[i]//_/ }"
done
