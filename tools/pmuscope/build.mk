# SPDX-License-Identifier: GPL-2.0
#
# The command. Included by the top Makefile.

CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

json_cflags = $(shell $(PKG_CONFIG) --cflags json-c 2>/dev/null || echo -I/usr/include/json-c)
json_libs = $(shell $(PKG_CONFIG) --libs json-c 2>/dev/null || echo -ljson-c)

command_cflags = -std=gnu11 -D_GNU_SOURCE -DPMUSCOPE_VERSION=\"$(VERSION)\" \
	-Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 $(json_cflags:-I%=-isystem %)
command_objects := $(patsubst %.c,$(O)/%.o,$(wildcard tools/pmuscope/*.c))

.PHONY: command command-cflags
command: $(O)/bin/pmuscope

command-cflags:
	@echo $(command_cflags)

# Renamed into place, since a lab may be copying the old one.
$(O)/bin/pmuscope: $(command_objects)
	$(call step,LINK,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@.$$$$ $^ $(json_libs) && mv $@.$$$$ $@

$(O)/tools/pmuscope/%.o: tools/pmuscope/%.c Makefile tools/pmuscope/build.mk | $(O)/tools/pmuscope
	$(call step,CC,$@)
	$(Q)$(CC) $(command_cflags) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The directory exists once the compiler and json-c have been found.
$(O)/tools/pmuscope:
	@echo '#include <json.h>' | $(CC) $(json_cflags) $(CPPFLAGS) -E - >/dev/null 2>&1 || { \
		echo "The command needs $(CC) and json-c's headers. Install gcc, libc6-dev and" \
		     "libjson-c-dev (Debian, Ubuntu), or gcc and json-c-devel (Fedora, RHEL)." >&2; \
		exit 1; }
	$(Q)mkdir -p $@

-include $(command_objects:.o=.d)
