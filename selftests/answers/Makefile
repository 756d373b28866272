# SPDX-License-Identifier: GPL-2.0
TEST_GEN_PROGS := cases stalls conduct
TEST_GEN_PROGS_EXTENDED := subject
HELPERS := cpus files machine pmus undo records scope jsonl refusals session

CFLAGS += -I../module
LDLIBS += -ljson-c
vpath %.c ../module

include $(KSELFTEST)/lib.mk
include ../common/common.mk

$(HELPER_OBJS): ../module/records.h ../module/scope.h
