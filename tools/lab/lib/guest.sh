# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Boots one guest and judges how it ended. Everything of a run is in RUN_DIR;
# what is put into $RUN_DIR/root/lab appears in the guest as /run/lab.

GUEST_FAILED=125
GUEST_LOG_LINES=300

# Taint flags B (bad page or slab), D (oops), W (warning) and L (soft lockup).
GUEST_BAD_TAINTS=$((1 << 5 | 1 << 7 | 1 << 9 | 1 << 14))

GUEST_CMDLINE='console=ttyS0 loglevel=5 panic=-1 oops=panic panic_on_warn=1 mitigations=off'
# The emulator's clock runs on while the host serves others.
GUEST_CMDLINE+=' tsc=reliable tsc_early_khz=1000000 no_timer_check'
# QEMU keeps translated code by its address. With libraries at fixed addresses,
# a process starts in less than half the time.
GUEST_CMDLINE+=' norandmaps cryptomgr.notests'

guest_cleanup()
{
	local -a children

	mapfile -t children < <(jobs -p)
	if ((${#children[@]})); then
		kill "${children[@]}" 2>/dev/null || :
		wait "${children[@]}" 2>/dev/null || :
	fi
	rm -rf "$RUN_DIR"
}

guest_create()
{
	mkdir -p "$CACHE/runs"
	# Only a run that was killed outright leaves its directory behind.
	find "$CACHE/runs" -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} + 2>/dev/null || :
	RUN_DIR=$(mktemp -d "$CACHE/runs/XXXXXX")
	trap guest_cleanup EXIT
	mkdir -p "$RUN_DIR"/root/{bin,lab/{bin,modules}}
}

# Prints each argument quoted for a POSIX shell.
guest_quote()
{
	local word quote="'\\''"

	for word; do
		printf "'%s' " "${word//\'/"$quote"}"
	done
}

# guest_pack OUT [NAME=VALUE...] COMMAND...
guest_pack()
{
	local root=$RUN_DIR/root merge=''

	# One stream keeps the order of lines where both go to the same place.
	[[ ! /dev/fd/1 -ef /dev/fd/2 ]] || merge=yes
	{
		guest_quote export "kernel=$(realpath "$KERNEL_DIR")" "release=$KERNEL_RELEASE" \
			"directory=$(pwd -P)" "out=$1" "merge=$merge"
		echo
		guest_quote set -- "${@:2}"
	} >"$root/lab/settings"
	cp "$LAB_DIR/guest/supervise" "$root/lab"
	cp -r "$LAB_DIR/guest/init" "$KERNEL_DIR/boot-modules" "$root"
	cp /bin/busybox "$root/bin"
	chmod -R a+rX "$root"
	(cd "$root" && find . | /bin/busybox cpio -o -H newc -R 0:0 2>/dev/null) \
		>"$RUN_DIR/initramfs"
}

# guest_share TAG PATH [OPTIONS] and guest_port NAME add to "devices".
guest_share()
{
	devices+=(-fsdev "local,id=$1,path=${2//,/,,},security_model=none,multidevs=remap${3:-}"
		  -device "virtio-9p-pci,fsdev=$1,mount_tag=$1")
}

guest_port()
{
	: >"$RUN_DIR/$1"
	devices+=(-chardev "file,id=$1,path=${RUN_DIR//,/,,}/$1,append=on"
		  -device "virtserialport,chardev=$1,name=$1")
}

# guest_fail OUT MESSAGE...
guest_fail()
{
	local log=$1/console.log

	if [[ -z $1 ]]; then
		mkdir -p "$CACHE/logs"
		log=$CACHE/logs/${RUN_DIR##*/}.log
	fi
	cat "$RUN_DIR"/{console,emulator} | tr -d '\r' >"$log"
	say "the guest's console:"
	tail -n "$GUEST_LOG_LINES" "$log" >&2
	say "${*:2}; the whole console log is $log"
	exit "$GUEST_FAILED"
}

# guest_judge OUT TIMEOUT EMULATOR-STATUS
guest_judge()
{
	local panic

	if [[ $(<"$RUN_DIR/status") =~ ^exit\ ([0-9]+)\ taint\ ([0-9]+)$ ]]; then
		((BASH_REMATCH[2] & GUEST_BAD_TAINTS)) || exit "${BASH_REMATCH[1]}"
		guest_fail "$1" \
			"the kernel reported a warning or an oops (taint ${BASH_REMATCH[2]})"
	fi
	if panic=$(grep -aom 1 'Kernel panic - [[:print:]]*' "$RUN_DIR/console"); then
		guest_fail "$1" "the guest crashed: $panic"
	fi
	case $3 in
	124)	guest_fail "$1" "the guest hung, or needs more than --timeout $2" ;;
	0)	guest_fail "$1" "the guest was lost: it stopped before the command ended" ;;
	*)	guest_fail "$1" "the guest was lost: the emulator ended with status $3" ;;
	esac
}

# guest_boot OUT TIMEOUT KERNEL-ARGUMENTS: exits with the run's status.
guest_boot()
{
	local out=$1 timeout=$2 name pid status=0
	local -a devices=(-device virtio-serial-pci) followers=()
	# Each process dies with its parent, even if that one gets SIGKILL.
	local -a tied=(setpriv --pdeathsig KILL)

	guest_share host / ,readonly=on
	[[ -z $out ]] || guest_share out "$out"
	for name in stdout stderr status; do
		guest_port "$name"
	done
	: >"$RUN_DIR/console"

	"${tied[@]}" timeout --foreground --kill-after 2 "$timeout" \
		"${tied[@]}" "$EMULATOR" "${EMULATOR_ARGS[@]}" "${MACHINE_QEMU_ARGS[@]}" \
		-m 1024 -no-reboot "${devices[@]}" \
		-serial "file:$RUN_DIR/console" -kernel "$KERNEL_DIR/vmlinuz" \
		-initrd "$RUN_DIR/initramfs" -append "$GUEST_CMDLINE $3" \
		</dev/null &>"$RUN_DIR/emulator" &
	pid=$!

	# Files take output at once. A pipe with a slow reader would hold it back
	# in the guest, and lose it at power-off.
	"${tied[@]}" tail -c +1 -f -s 0.05 --pid "$pid" "$RUN_DIR/stdout" &
	followers+=($!)
	"${tied[@]}" tail -c +1 -f -s 0.05 --pid "$pid" "$RUN_DIR/stderr" >&2 &
	followers+=($!)

	wait "$pid" 2>/dev/null || status=$?
	wait "${followers[@]}" || :
	guest_judge "$out" "$timeout" "$status"
}
