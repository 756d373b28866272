/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMS_ACCESS_H
#define PMS_ACCESS_H

/* Keeps the module's tracepoints from users without CAP_PERFMON. */
void pms_access_restrict(void);

#endif
