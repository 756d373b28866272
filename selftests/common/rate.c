// SPDX-License-Identifier: GPL-2.0
#include "rate.h"

long freeze_max_rate(void)
{
	change_text(TIME_PERCENT, "0");
	return read_number(MAX_RATE);
}
