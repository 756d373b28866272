/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_HELP_H
#define PMUSCOPE_HELP_H

struct command;

/* @commands ends with NULL. */
void help_show_all(const struct command * const *commands);
void help_show(const struct command *command);

#endif
