#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# A recording made in the lab, read here with stock trace-cmd. The machine is milan:
# two nodes of four CPUs, and a cache for each pair. RECORD_KERNELS lists other kernels.

record()
{
	# shellcheck disable=SC2016 # the guest expands it
	"$BATS_TEST_DIRNAME/../../tools/lab/run" -k "$1" --out "$BATS_TEST_TMPDIR" -- sh -ec '
		insmod "$PMUSCOPE_KO"
		cd /sys/devices/system/cpu
		trace-cmd record -e pmuscope -o /tmp/quiet.dat true
		trace-cmd record -e pmuscope -C counter -o /tmp/plugged.dat sh -ec "
			echo 0 >cpu6/online; echo 0 >cpu7/online
			echo 1 >cpu6/online; echo 1 >cpu7/online"
		cp /tmp/quiet.dat /tmp/plugged.dat "$LAB_OUT"'
}

@test "recordings read on the host, and tell the sharing and its changes" {
	for kernel in ${RECORD_KERNELS:-default}; do
		record "$kernel"
		cd "$BATS_TEST_TMPDIR"
		trace-cmd report quiet.dat >quiet 2>&1
		trace-cmd report plugged.dat >plugged 2>&1
		cat quiet plugged

		[ "$(cat quiet plugged | grep -ci 'failed to parse\|unknown\|error')" -eq 0 ]
		[ "$(sed -n 's/.*uncore_ctx_state: *pmu=\([^ ]*\) .* cpus=/\1:/p' quiet | xargs)" = \
			"amd_df:0-3 amd_df:4-7 amd_l3:0-1 amd_l3:2-3 amd_l3:4-5 amd_l3:6-7" ]
		[ "$(sed -n '/_state:/d; s/.*uncore_ctx_\([a-z]*\): *pmu=amd_l3 .*/\1/p' plugged |
		     xargs)" = "migrate unshare free create share" ]
	done
}
