# SPDX-License-Identifier: GPL-2.0
TEST_GEN_PROGS := causes g7 lifecycle modular sharing tracing
HELPERS := cpus files machine pmus undo expect records scope

include $(KSELFTEST)/lib.mk
include ../common/common.mk
