# SPDX-License-Identifier: GPL-2.0
# A source file with a header is a helper. Every other one is a test program.
LOCAL_HELPERS := $(basename $(filter $(patsubst %.h,%.c,$(wildcard *.h)),$(wildcard *.c)))

TEST_GEN_PROGS := $(filter-out $(LOCAL_HELPERS),$(basename $(sort $(wildcard *.c))))
TEST_PROGS := $(wildcard *.sh)
HELPERS := cpus files rate undo $(LOCAL_HELPERS)

CFLAGS += -O2 $(KHDR_INCLUDES)
LDLIBS += -pthread

include $(KSELFTEST)/lib.mk
include ../common/common.mk
