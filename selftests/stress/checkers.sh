#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs last in a guest with the debug kernel, and asks its checkers what they have seen.
# KASAN and UBSAN end the guest by themselves; the others only write to the log.

set -u

KMEMLEAK=/sys/kernel/debug/kmemleak
REPORTS='BUG:|WARNING:|UBSAN:|INFO: task .* blocked|INFO: trying to register non-static key'

number=0 status=0

# expect_nothing NAME COMMAND...
expect_nothing()
{
	local found

	found=$("${@:2}" 2>&1)
	if [[ $found ]]; then
		head -n 200 <<<"$found" | sed 's/^/#   /'
		printf 'not '
		status=1
	fi
	echo "ok $((++number)) $1"
}

# shellcheck disable=SC2317 # these are called through expect_nothing
{
	missing_checkers()
	{
		local option

		for option in KASAN UBSAN PROVE_LOCKING DEBUG_ATOMIC_SLEEP DEBUG_KMEMLEAK; do
			grep -qx "CONFIG_$option=y" "/boot/config-$(uname -r)" || echo "no $option"
		done
	}

	log_reports()
	{
		dmesg | grep -E -A 80 "$REPORTS"
	}

	lockdep_gave_up()
	{
		grep -qE 'debug_locks: +1$' /proc/lockdep_stats || cat /proc/lockdep_stats
	}

	# kmemleak suspects an object once it is 5 s old, and unchanged since the last scan.
	leaks()
	{
		sleep 5
		echo scan >"$KMEMLEAK" && echo scan >"$KMEMLEAK" && cat "$KMEMLEAK"
	}
}

expect_nothing "the kernel has its checkers" missing_checkers
expect_nothing "the log has no report" log_reports
expect_nothing "lockdep is still on" lockdep_gave_up
grep -qw kmemleak=off /proc/cmdline || expect_nothing "kmemleak finds nothing" leaks
echo "1..$number"
exit "$status"
