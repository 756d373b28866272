# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the packaging scripts share. Make runs them from the top of the tree.

set -euo pipefail

die()
{
	echo "${0##*/}: $*" >&2
	exit 2
}
