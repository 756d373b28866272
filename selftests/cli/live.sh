#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Runs live.bats as a kselftest program.

skip()
{
	echo "1..0 # SKIP $1"
	exit 4
}

[ "$(id -u)" -eq 0 ] || skip "loading the module needs root"
[ -r "${PMUSCOPE_KO-}" ] || skip "PMUSCOPE_KO does not name the module"
[ ! -d /sys/module/pmuscope ] || skip "pmuscope is already loaded; unload it"
for program in bats jq perf pmuscope; do
	command -v "$program" >/dev/null || skip "$program is not on PATH"
done

exec bats --tap "$(dirname "$0")/live.bats"
