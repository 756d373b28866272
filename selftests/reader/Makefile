# SPDX-License-Identifier: GPL-2.0
# The ring reader: a kselftest collection on real rings, and "check" on a model.
LIB := ../../tools/lib

ifeq ($(MAKECMDGOALS),check)
OUTPUT ?= ../../build/unit

check: $(OUTPUT)/lib-ring
	@CMOCKA_MESSAGE_OUTPUT=TAP $<

# memcpy() is wrapped so that the model can write in the middle of the reader's copy.
$(OUTPUT)/lib-ring: properties.c model.c model.h $(LIB)/ring.c $(LIB)/ring.h
	@mkdir -p $(OUTPUT)
	@$(CC) -g -O1 -Wall -Wextra -Wno-unused-parameter -Werror -D_GNU_SOURCE -iquote $(LIB) \
		-fsanitize=address,undefined -fno-sanitize-recover=all \
		-U_FORTIFY_SOURCE -fno-builtin-memcpy -Wl,--wrap=memcpy \
		$(filter %.c,$^) -lcmocka -o $@

.PHONY: check
else
TEST_GEN_PROGS := modes hangup
HELPERS := ring pollset source

include $(KSELFTEST)/lib.mk
include ../common/common.mk

CFLAGS += -O2 -iquote $(LIB)
LDLIBS += -pthread
vpath %.c $(LIB)
$(HELPER_OBJS): $(LIB)/ring.h $(LIB)/pollset.h
endif
