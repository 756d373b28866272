# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The command lines of the lab's scripts.

# Prints the comment at the top of the running script.
options_help()
{
	sed -n '4,/^$/ s/^# \?//p' "$0"
}

# options_parse SHORT LONG ARGUMENT...
#
# Sets OPTIONS to the arguments in getopt's normal form: each option, then its
# value if it has one, then "--" and the rest. Handles --help.
options_parse()
{
	local -a getopt=(getopt -n "${0##*/}" -o "+h$1" -l "help,$2")
	local parsed

	shift 2
	if ! parsed=$("${getopt[@]}" -q -- "$@"); then
		parsed=$(LC_ALL=C "${getopt[@]}" -Q -- "$@" 2>&1) || :
		die "${parsed%%$'\n'*}; see 'tools/lab/${0##*/} --help'"
	fi
	eval "OPTIONS=($parsed)"
	for parsed in "${OPTIONS[@]}"; do
		case $parsed in
		--)		break ;;
		-h | --help)	options_help && exit ;;
		esac
	done
}
