# SPDX-License-Identifier: GPL-2.0
#
# Builds the kselftest collections with the kernel's own lib.mk, and installs them
# as the kernel's selftests/Makefile would. Included by the top Makefile.

# The directory that holds the plan and the collections.
SUITE := selftests
# A kernel tree, or its tools/testing/selftests. The tarball of "make dist" brings its own.
KSELFTEST ?= $(if $(wildcard kselftest/lib.mk),kselftest,$(O)/framework)

framework := $(abspath $(or $(wildcard $(KSELFTEST)/tools/testing/selftests),$(KSELFTEST)))
framework_files := kselftest.h kselftest_harness.h kselftest run_kselftest.sh lib.mk
installed := $(abspath $(O))/kselftest

collections := $(patsubst $(SUITE)/%/Makefile,%, \
	$(shell grep -ls '^include .*/lib\.mk' $(SUITE)/*/Makefile))

# $(call collection_args,NAME)
collection_args = -s -C $(SUITE)/$1 COLLECTION=$1 KSELFTEST=$(framework) \
	OUTPUT=$(abspath $(O))/selftests/$1 INSTALL_PATH=$(installed)/$1 \
	USERCFLAGS='-Wall -Werror -I$(framework) $(USERCFLAGS)'

.PHONY: selftests $(collections:%=collection-%)
selftests: $(collections:%=collection-%) $(framework)/lib.mk
	$(Q)mkdir -p $(installed)
	$(Q)rsync -aL $(framework)/kselftest $(framework)/run_kselftest.sh $(installed)
	$(Q)cat $(collections:%=$(O)/selftests/%.list) </dev/null >$(installed)/kselftest-list.txt

$(collections:%=collection-%): collection-%: $(framework)/lib.mk
	$(Q)mkdir -p $(O)/selftests/$*
	$(Q)$(MAKE) $(call collection_args,$*) install
	$(Q)$(MAKE) $(call collection_args,$*) emit_tests >$(O)/selftests/$*.list

$(framework)/lib.mk:
ifeq ($(origin KSELFTEST),file)
	$(call step,FETCH,$(O)/framework)
	$(Q)$(fresh) tools/lab/source --into $(@D) $(framework_files:%=tools/testing/selftests/%) || { \
		echo "To use a kernel tree's kselftest instead, give KSELFTEST=DIR." >&2; exit 1; }
else
	$(error KSELFTEST=$(KSELFTEST) has no lib.mk. Name a kernel tree of Linux 6.12 or later)
endif
