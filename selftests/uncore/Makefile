# SPDX-License-Identifier: GPL-2.0
TEST_GEN_PROGS := discovery creation counting hotplug sweep
HELPERS := cpus files machine pmus undo counts

include $(KSELFTEST)/lib.mk
include ../common/common.mk
