# SPDX-License-Identifier: GPL-2.0
# lockdown comes last: no module loads after it, until the next boot.
TEST_GEN_PROGS := checks mixtures quiet lockdown
HELPERS := cpus files machine pmus rate undo records loading listening scope \
	faults faults_request faults_pmu faults_install faults_descriptor \
	programs props request stage verdict

include $(KSELFTEST)/lib.mk
include ../common/common.mk
