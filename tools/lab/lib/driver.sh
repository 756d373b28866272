# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Builds a variant of arch/x86/events/amd/uncore.c as a module with BTF, to run
# in place of the built-in driver.

# shellcheck disable=SC2034 # for the caller
DRIVER_OFF=initcall_blacklist=amd_uncore_init

# A built-in driver with parameters already owns its name in /sys/module.
driver_module_name()
{
	if grep -qzs '^amd_uncore\.parm' \
		"$KERNEL_DIR/lib/modules/$KERNEL_RELEASE/modules.builtin.modinfo"; then
		echo amd-uncore-lab
	else
		echo amd-uncore
	fi
}

# driver_image_field OFFSET BYTES: a number from the image's boot header.
driver_image_field()
{
	od -An -j "$(($1))" -N "$2" -t "u$2" "$KERNEL_DIR/vmlinuz"
}

# The image holds the kernel's BTF even where the headers do not.
driver_extract_btf()
{
	local start length
	local -a tool

	start=$((($(driver_image_field 0x1f1 1) + 1) * 512 + $(driver_image_field 0x248 4)))
	length=$(($(driver_image_field 0x24c 4)))
	# Except with gzip, the build appends the unpacked size to the stream.
	case $(($(driver_image_field "$start" 2))) in
	$((0x8b1f)))	tool=(gzip -d) ;;
	$((0x37fd)))	tool=(xz -d) length=$((length - 4)) ;;
	$((0xb528)))	tool=(zstd -d) length=$((length - 4)) ;;
	*)		die "cannot unpack the image of $KERNEL_NAME;" \
			    "compress it with gzip, xz or zstd" ;;
	esac
	dd if="$KERNEL_DIR/vmlinuz" iflag=skip_bytes,count_bytes skip="$start" count="$length" \
		bs=1M status=none | "${tool[@]}" >"$1/vmlinux"
	objcopy -O binary --only-section=.BTF "$1/vmlinux" "$1/btf"
	rm "$1/vmlinux"
}

# driver_build ENTRY FILE TEXT
driver_build()
{
	local entry=$1 file=$2 work=$1/work name

	say "building $file as the uncore driver of $KERNEL_RELEASE"
	need binutils
	name=$(driver_module_name)
	mkdir "$work"
	printf 'obj-m := %s.o\n%s-y := uncore.o\n' "$name" "$name" >"$work/Kbuild"
	# The blacklist goes by name, and would stop the module's init function too.
	# shellcheck disable=SC2001 # bash cannot match a whole word
	sed 's/\bamd_uncore_init\b/amd_uncore_lab_init/g' <<<"$3" >"$work/uncore.c"
	strictly module_make "$work" "$work" -s ||
		die "$file does not build for $KERNEL_NAME; start from that kernel's own driver:" \
		    "tools/lab/source -k $KERNEL_NAME arch/x86/events/amd/uncore.c"

	if [[ $(readelf -SW "$work/$name.ko") != *' .BTF '* ]]; then
		cached "btf/$KERNEL_ID" driver_extract_btf
		need pahole
		pahole -J --btf_base "$CACHE/btf/$KERNEL_ID/btf" "$work/$name.ko"
	fi
	objcopy --strip-debug "$work/$name.ko" "$entry/driver.ko"
	rm -r "$work"
}

# driver_prepare FILE: sets DRIVER_KO.
driver_prepare()
{
	local text entry

	[[ $(kernel_config DEBUG_INFO_BTF_MODULES) == y ]] ||
		die "$KERNEL_NAME has no BTF for modules, which --driver and --uncore need;" \
		    "use a kernel with CONFIG_DEBUG_INFO_BTF_MODULES, such as bookworm/6.1"
	text=$(<"$1")
	entry=drivers/$KERNEL_ID/$(digest <<<"$text")
	cached "$entry" driver_build "$1" "$text"
	DRIVER_KO=$CACHE/$entry/driver.ko
}
