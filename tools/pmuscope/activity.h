/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_ACTIVITY_H
#define PMUSCOPE_ACTIVITY_H

#include "../../module/uncore/writer.h"

struct sample;

/* The tracepoints that have a sentence, followed by NULL. */
const char * const *activity_events(void);

/* The caller frees the sentence. */
char *activity_sentence(const struct sample *sample);
void activity_show_json(const struct sample *sample);

#endif
