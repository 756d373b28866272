# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Builds the emulator: QEMU from Debian's source package, with the counter model
# of tools/lab/qemu.

# hooks.patch is written against this suite's QEMU, 7.2.
EMULATOR_SUITE=bookworm
EMULATOR_TARGET=qemu-system-x86_64
EMULATOR_PACKAGES=(bzip2 dpkg-dev gcc libattr1-dev libc6-dev libcap-ng-dev libglib2.0-dev
		   libpixman-1-dev make meson ninja-build patch pkgconf seabios xz-utils
		   zlib1g-dev)

# Sets EMULATOR and EMULATOR_ARGS.
# shellcheck disable=SC2034 # for the caller
emulator_prepare()
{
	local name

	name=qemu-$(cat "$LAB_DIR"/qemu/* "${BASH_SOURCE[0]}" | digest)
	cached "$name" emulator_build
	EMULATOR=$CACHE/$name/$EMULATOR_TARGET
	# With a thread per CPU, QEMU races with the kernel's code patching.
	EMULATOR_ARGS=(-L "$CACHE/$name" -machine pc -accel "tcg,thread=single"
		       -global apic.vapic=off -nodefaults -no-user-config -display none)
}

emulator_build()
{
	local dir=$1 tree=$1/work/qemu log=$1/work/log

	need "${EMULATOR_PACKAGES[@]}"
	say "building the emulator, once; this takes about two minutes on two cores"
	apt_source "$EMULATOR_SUITE" qemu "$dir/work"
	emulator_step unpack "$tree"
	emulator_step configure "$tree"
	emulator_step compile "$tree"

	strip -o "$dir/$EMULATOR_TARGET" "$tree/build/$EMULATOR_TARGET"
	cp "$tree/build/linuxboot_dma.bin" /usr/share/seabios/bios-256k.bin "$dir"
	rm -rf "$dir/work"
}

# emulator_step STEP TREE: runs emulator_STEP, showing its output only if it fails.
emulator_step()
{
	"emulator_$1" "$2" 2>&1 | tee "$log" | emulator_progress && return
	tail -n 30 "$log" | cut -c -300 >&2
	die "could not $1 the emulator; its last messages are above"
}

# Passes one of ninja's "[done/total]" counts on every 15 seconds.
emulator_progress()
{
	local word due=$((SECONDS + 15))

	while read -r word _; do
		[[ $SECONDS -ge $due && $word == \[*/*\] ]] || continue
		say "building the emulator $word"
		due=$((SECONDS + 15))
	done
}

emulator_unpack()
{
	# apt has already checked the files against the archive's signature.
	dpkg-source --no-check --no-copy -x "${1%/*}"/qemu_*.dsc "$1" &&
		patch -d "$1" -p1 --batch <"$LAB_DIR/qemu/hooks.patch" &&
		cp -r "$LAB_DIR/qemu" "$1/target/i386/amd-pmu" &&
		cp "$LAB_DIR/qemu/devices.mak" "$1/configs/devices/x86_64-softmmu/lab.mak"
}

# A calling make's variables and the user's compiler flags are not meant for QEMU.
emulator_env()
{
	env -i PATH=/usr/bin:/bin TMPDIR="${TMPDIR:-/tmp}" "$@"
}

emulator_configure()
(
	mkdir "$1/build" && cd "$1/build" &&
		emulator_env ../configure --cc="$1/target/i386/amd-pmu/cc" --cxx=false \
			--target-list=x86_64-softmmu --with-git-submodules=ignore \
			--without-default-devices --with-devices-x86_64=lab \
			--without-default-features --audio-drv-list= --disable-fdt \
			--enable-virtfs --enable-attr --enable-cap-ng --enable-coroutine-pool \
			--enable-trace-backends=nop --disable-debug-info --disable-qom-cast-debug \
			--disable-tools --disable-docs --disable-install-blobs --disable-werror \
			--disable-pie --extra-ldflags=-no-pie
)

emulator_compile()
{
	emulator_env make -C "$1/build" -f "$1/debian/optionrom.mak" SRC_PATH="$1" \
		linuxboot_dma.bin &&
		emulator_env ninja -C "$1/build" -j "$(nproc)" "$EMULATOR_TARGET"
}
