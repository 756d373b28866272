# SPDX-License-Identifier: GPL-2.0
#
# The man page and the manual. Included by the top Makefile.

RST2MAN ?= rst2man
SPHINX_BUILD ?= sphinx-build

# $(call need_program,PROGRAM,PACKAGE)
need_program = @command -v $(firstword $1) >/dev/null || { \
	echo "$(firstword $1) is not on PATH. Install $2." >&2; exit 1; }

.PHONY: man html manual
man: $(O)/man/pmuscope.8
manual: man html

# The version is given here, so that it is written only in dkms.conf.
$(O)/man/pmuscope.8: Documentation/pmuscope.rst Documentation/build.mk dkms.conf
	$(call need_program,$(RST2MAN),python3-docutils)
	$(call step,MAN,$@)
	$(Q)mkdir -p $(@D)
	$(Q)sed '/^:Manual section:/a :Version: pmuscope $(VERSION)' $< | \
		$(RST2MAN) --halt=warning --strip-comments >$@

# Every page is read afresh, since Sphinx warns only of those that it reads.
html:
	$(call need_program,$(SPHINX_BUILD),python3-sphinx)
	$(call step,SPHINX,$(O)/html/index.html)
	$(Q)$(SPHINX_BUILD) -q -E -n -W --keep-going -D version=$(VERSION) -D release=$(VERSION) \
		-d $(O)/doctrees Documentation $(O)/html
