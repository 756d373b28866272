# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Downloads from any Debian suite, with signatures checked, through an apt state
# of the lab's own. A state is named by its suites, joined with "+"; a final
# ".src" selects source packages.

APT_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# Prints the first address in apt's sources for a suite that matches $1.
apt_configured_mirror()
{
	# shellcheck disable=SC2016
	local -a query=(apt-get indextargets --format '$(RELEASE) $(REPO_URI)'
			'Created-By: Packages' 'Component: main')

	# The origin tells Debian from other vendors, but only after an update.
	{
		"${query[@]}" 'Origin: Debian'
		"${query[@]}" --no-release-info
	} 2>/dev/null | awk -v suite="^($1)\$" '$1 ~ suite && !seen++ { print $2 }'
}

# apt_mirror SUITE
apt_mirror()
{
	local mirror=${DEBIAN_MIRROR:-} security=${DEBIAN_SECURITY_MIRROR:-} own

	if [[ -z $mirror ]]; then
		own=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
		own="($own|(old)*stable|testing|unstable|sid)"
		mirror=$(apt_configured_mirror "$own")
		security=${security:-$(apt_configured_mirror "$own-security")}
	fi
	[[ $mirror ]] ||
		die "apt's sources name no Debian mirror; set DEBIAN_MIRROR to the address of one"
	if [[ $1 == *-security ]]; then
		mirror=${security:-${mirror%/}-security}
	fi
	echo "${mirror%/}"
}

# apt_in DIRECTORY TOOL ARGUMENT...
#
# The machine's proxy settings apply. Its sources, pins and hooks do not.
apt_in()
{
	LC_ALL=C "$2" -c "$LAB_DIR/lib/apt.conf" -o "Dir::State=$1" -o "Dir::Cache=$1" \
		-o "Dir::State::status=$1/status" -o "Dir::Etc::sourcelist=$1/sources.list" \
		"${@:3}"
}

apt_fetch_index()
{
	local dir=$1 suites=${2%.src} type=deb suite mirror log

	[[ $2 != *.src ]] || type='deb-src'
	[[ -r $APT_KEYRING ]] || need debian-archive-keyring
	mkdir -p "$dir/lists/partial" "$dir/archives/partial"
	: >"$dir/status"
	for suite in ${suites//+/ }; do
		mirror=$(apt_mirror "$suite")
		echo "$type [arch=amd64 signed-by=$APT_KEYRING] $mirror $suite main"
	done >"$dir/sources.list"

	say "reading the package index of $suites"
	log=$(apt_in "$dir" apt-get -qq --error-on=any update 2>&1) && return
	echo "$log" >&2
	die "cannot read the suite $suites from $mirror;" \
	    "check the suite's name and the network, or set DEBIAN_MIRROR to another mirror"
}

# apt_index STATE: sets APT_INDEX to that state's directory.
apt_index()
{
	local name

	name=apt/$1-$(digest <<<"${DEBIAN_MIRROR:-} ${DEBIAN_SECURITY_MIRROR:-}")
	cached "$name" apt_fetch_index "$1"
	APT_INDEX=$CACHE/$name
}

apt_replace_index()
{
	local fresh=$APT_INDEX.fresh

	rm -rf "$fresh"
	apt_fetch_index "$fresh" "$1"
	rm -rf "$APT_INDEX"
	mv -T "$fresh" "$APT_INDEX"
}

# apt_refresh STATE: reads the index again. A failure keeps the old one.
apt_refresh()
{
	apt_index "$1"
	locked "${APT_INDEX#"$CACHE/"}" apt_replace_index "$1" || exit 2
}

# apt_tool STATE TOOL ARGUMENT...
apt_tool()
{
	apt_index "$1"
	apt_in "$APT_INDEX" "${@:2}"
}

# apt_download STATE DIRECTORY APT-GET-ARGUMENT...
apt_download()
{
	local state=$1 dir=$2 log

	shift 2
	apt_index "$state"
	mkdir -p "$dir"
	(cd "$dir" && apt_tool "$state" apt-get -qq "$@") &>/dev/null && return

	# The archive drops a file once a newer version replaces it.
	apt_refresh "$state"
	log=$(cd "$dir" && apt_tool "$state" apt-get -qq "$@" 2>&1) && return
	echo "$log" >&2
	die "'apt-get $*' failed in ${state%.src}; check the network, set DEBIAN_MIRROR" \
	    "to another mirror, or pass --refresh if Debian has replaced that release"
}

# apt_source SUITE PACKAGE DIRECTORY: downloads a source package's files.
apt_source()
{
	apt_download "$1.src" "$3" source --download-only --only-source "$2"
}

# apt_unpack SUITE DIRECTORY PACKAGE...: unpacks packages, running no script.
apt_unpack()
{
	local dir=$2 deb

	apt_download "$1" "$dir/.debs" download "${@:3}"
	for deb in "$dir"/.debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$dir" --keep-directory-symlink --no-same-owner ||
			die "cannot unpack ${deb##*/} into $dir; is the disk full?"
	done
	rm -r "$dir/.debs"
}
