# SPDX-License-Identifier: GPL-2.0
TEST_GEN_PROGS := owners strain
HELPERS := cpus files machine pmus undo records scope jsonl report
CFLAGS += -I../module
LDLIBS += -ljson-c
vpath %.c ../module

include $(KSELFTEST)/lib.mk
include ../common/common.mk

$(HELPER_OBJS): ../module/records.h ../module/scope.h
