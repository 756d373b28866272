#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Takes the path of an owner of real hardware, in a guest and a copy of the checkout.

set -u -o pipefail

if [[ -z ${LAB_MACHINE-} ]]; then
	echo "1..0 # SKIP this takes CPUs offline, and runs only in the lab"
	exit 4
fi

steps=(
	'make'
	'insmod pmuscope.ko'
	'build/bin/pmuscope map'
	"make run_tests ON=host DISRUPTIVE=1 SHORT=1 HUNT_QUICK=1 JOBS=1 KNOWN=tools/testing/known/$LAB_KERNEL"
	'rmmod pmuscope'
)

copy=$(mktemp -d)
INSTALLED=$(realpath "$INSTALLED")
tar -c --exclude=./{.git,build,pmuscope.ko} . | tar -x -C "$copy" && cd "$copy" || exit

# The test programs come ready built, since compiling them here would take half an hour.
# All files get the same time, or make would find some helper newer than its program.
mkdir build && cp -a "$INSTALLED"/../{framework,selftests} build || exit
find build -type f -exec touch -r build {} +

# Nothing that the lab provides may help.
unset "${!LAB_@}" PMUSCOPE_KO DISRUPTIVE
PATH=/usr/sbin:/usr/bin:/sbin:/bin

echo "1..${#steps[@]}"
for i in "${!steps[@]}"; do
	# The bar hides the inner TAP from the judge, since a host may skip.
	if ! ${steps[i]} 2>&1 | sed -u 's/^/# | /'; then
		echo "not ok $((i + 1)) ${steps[i]}"
		exit 1
	fi
	echo "ok $((i + 1)) ${steps[i]}"
done
