# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Copies the project's own files, out of a clone or out of an unpacked tarball.

# sources_copy DIRECTORY: lists them in its MANIFEST, and sets SOURCE_DATE_EPOCH.
sources_copy()
{
	local list date

	if [[ -e .git ]]; then
		{ list=$(git ls-files) && date=$(git log -1 --format=%ct); } ||
			die "git cannot list the sources; see its error above"
	elif [[ -f MANIFEST ]]; then
		list=$(<MANIFEST) date=$(stat -c %Y MANIFEST)
	else
		die "cannot tell which files are sources; run this in a clone or in the tarball"
	fi
	export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$date}
	[[ $SOURCE_DATE_EPOCH =~ ^[0-9]+$ ]] ||
		die "SOURCE_DATE_EPOCH is '$SOURCE_DATE_EPOCH'; give seconds since 1970"

	mkdir -p "$1"
	echo "$list" >"$1/MANIFEST"
	xargs -d '\n' cp -P --parents -t "$1" -- <<<"$list" ||
		die "cannot copy the sources to $1; see the error above"
}
