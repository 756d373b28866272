# SPDX-License-Identifier: GPL-2.0
# The tests of tools/lib, run under sanitizers.
OUTPUT ?= ../../build/unit
LIB := ../../tools/lib

CFLAGS := -g -O1 -Wall -Wextra -Wno-unused-parameter -Werror -D_GNU_SOURCE -iquote $(LIB) \
	-fsanitize=address,undefined -fno-sanitize-recover=all
LDLIBS := -lcmocka

programs := $(addprefix $(OUTPUT)/lib-, pollset control)

check: $(programs)
	@for program in $^; do CMOCKA_MESSAGE_OUTPUT=TAP $$program || exit; done

$(OUTPUT)/lib-control: $(LIB)/pollset.c

$(OUTPUT)/lib-%: %.c $(LIB)/%.c $(wildcard *.h $(LIB)/*.h)
	@mkdir -p $(OUTPUT)
	@$(CC) $(CFLAGS) $(filter %.c,$^) $(LDLIBS) -o $@

.PHONY: check
