#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The tests of a mode must fail when the kernel is given the opposite one.

set -u
cd "$(dirname "$0")" || exit
ulimit -c 0

number=0 status=0

report()
{
	echo "$1 $((++number)) $2"
	[[ $1 == ok ]] || status=1
}

# results SWAP PROGRAM [FILTER...]: the line of each case's result.
results()
{
	RING_SWAP=$1 "./$2" "${@:3}" 2>&1 | grep -E '^(not )?ok '
}

# must_fail SWAP PROGRAM [FILTER...]: the cases that pass as they are all fail with SWAP.
must_fail()
{
	local name="$2 fails with RING_SWAP=$1" plain swapped

	plain=$(results '' "${@:2}")
	if [[ $plain == *'# SKIP'* ]]; then
		report ok "$name # SKIP $(sed -n '/# SKIP/ { s/.*# SKIP //p; q }' <<<"$plain")"
		return
	fi
	if [[ -z $plain || $plain == *'not ok'* ]]; then
		echo "# $2 does not pass even as it is; run it alone to see why"
		report 'not ok' "$name"
		return
	fi

	swapped=$(results "$@")
	sed -n 's/^ok [0-9]* /# still passes: /p' <<<"$swapped"
	if (($(grep -c '^not ok' <<<"$swapped") == $(wc -l <<<"$plain"))); then
		report ok "$name"
	else
		report 'not ok' "$name"
	fi
}

echo 'TAP version 13'
echo '1..6'
must_fail direction modes
must_fail direction wrap -t record_straddles_the_end_without_filler
# Outside the fixtures are tests that never fill their ring.
must_fail write modes -F global
must_fail write loss -v forward
must_fail write mapping -t later_mapping_does_not_change_the_mode
must_fail write wrap -f rw -f ro
exit "$status"
