# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := live.sh
TEST_FILES := live.bats

include $(KSELFTEST)/lib.mk
