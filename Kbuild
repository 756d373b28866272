# SPDX-License-Identifier: GPL-2.0
obj-m := pmuscope.o

pmuscope-y := module/main.o
pmuscope-y += $(addprefix module/kernel/, \
	btf.o debugfs.o modules.o probes.o replay.o symbols.o types.o)
pmuscope-y += $(addprefix module/uncore/, \
	driver.o files.o hardware.o hotplug.o layout.o ledger.o report.o \
	snapshot.o uncore.o)

ccflags-y := -I$(src)/module '-Dpr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
