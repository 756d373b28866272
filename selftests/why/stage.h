/* SPDX-License-Identifier: GPL-2.0 */
/* Makes the props. */
#ifndef STAGE_H
#define STAGE_H

/*
 * Both exit with a skip outside the lab, and undo_all() puts the machine back. The
 * first is quick, and gives only the numbers and the files.
 */
void set_up_basic_props(void);
void set_up_props(void);

#endif
