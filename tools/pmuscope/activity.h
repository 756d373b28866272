/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_ACTIVITY_H
#define PMUSCOPE_ACTIVITY_H

struct sample;

/* The values of the field "by" of uncore_ctx_write. */
enum writer { BY_DRIVER, BY_STRANGER, BY_UNKNOWN };

/* The tracepoints that have a sentence, followed by NULL. */
const char * const *activity_events(void);

/* The caller frees the sentence. */
char *activity_sentence(const struct sample *sample);
void activity_show_json(const struct sample *sample);

#endif
