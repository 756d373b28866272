# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cache. An entry is a directory that is either complete or absent.

CACHE=${PMUSCOPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pmuscope}
[[ $CACHE == /* ]] || CACHE=$PWD/$CACHE

# strictly COMMAND...
#
# Runs COMMAND in a subshell that stops at the first error, with its output on
# standard error. Bash ignores errexit in a plain subshell if any caller is the
# condition of an "if" or "||"; a process substitution starts afresh.
# The status comes through the pipe, because "wait" now and then loses that of a
# process substitution, and returns 255.
strictly()
{
	local reply

	read -r reply < <(
		set +e
		(
			set -e -o pipefail
			shopt -s inherit_errexit
			"$@"
		) >&2
		echo $?
	) || return
	return "$reply"
}

# locked NAME COMMAND...
#
# Runs COMMAND strictly, holding NAME's lock. Its children hold the lock too,
# so a build that outlives a killed run cannot write into the next attempt.
locked()
(
	local file=$CACHE/locks/${1//\//_}

	if ! mkdir -p "$CACHE/locks" 2>/dev/null || [[ ! -w $CACHE/locks ]]; then
		die "cannot write to the cache $CACHE; set PMUSCOPE_CACHE to a writable directory"
	fi
	exec 9>"$file"
	if ! flock -w 5 9; then
		say "waiting for another run, which is preparing $1"
		flock 9
	fi
	strictly "${@:2}"
)

cache_fill()
{
	local entry=$CACHE/$1 status=0

	[[ ! -e $entry ]] || return 0
	rm -rf "$entry.partial"
	mkdir -p "$entry.partial"
	strictly "$2" "$entry.partial" "${@:3}" || status=$?
	if ((status)); then
		rm -rf "$entry.partial"
		return "$status"
	fi
	mv -T "$entry.partial" "$entry"
}

# cached NAME FUNCTION [ARGUMENT...]
#
# Unless $CACHE/NAME exists, has "FUNCTION DIRECTORY ARGUMENT..." fill a
# directory that then becomes $CACHE/NAME. Exits with status 2 if that fails.
cached()
{
	local status=0

	[[ ! -e $CACHE/$1 ]] || return 0
	locked "$1" cache_fill "$@" || status=$?
	case $status in
	0) ;;
	2) exit 2 ;;
	*) die "could not prepare $CACHE/$1; nothing of it was kept," \
		"so fix the error above and run again" ;;
	esac
}

# Prints a short hash of standard input, for use in an entry's name.
digest()
{
	local sum

	sum=$(sha256sum)
	echo "${sum:0:16}"
}
