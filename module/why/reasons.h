/* SPDX-License-Identifier: GPL-2.0 */
/* From the facts of a refused call to its reason. Pure. */
#ifndef PMS_REASONS_H
#define PMS_REASONS_H

#include "why/request.h"

#define PMS_SENTENCE_LEN	256

enum pms_certainty {
	PMS_OBSERVED,	/* the failing condition was seen to hold */
	PMS_INFERRED,	/* it is what remains, once those that can be seen are ruled out */
	PMS_UNKNOWN,
};

/* In @text, {name} stands for a fact of the request, and {#name} for it in hex. */
struct pms_template {
	const char *text;
	size_t length;
};

#define PMS_TEMPLATE(literal)	{ literal, sizeof(literal) - 1 }

struct pms_sentence {
	char text[PMS_SENTENCE_LEN];
	size_t length;
};

struct pms_reason {
	const char *id;
	unsigned int stages;
	int err;		/* 0 for any */
	enum pms_certainty certainty;
	struct pms_template detail, fix;
};

/* Never NULL: the last reason is "unknown". */
const struct pms_reason *pms_reason_for(const struct pms_request *request);

/* The rows in order, and then NULL. An id can have several. */
const struct pms_reason *pms_reason_at(unsigned int index);

const char *pms_certainty_name(enum pms_certainty certainty);

/* False if @template names a fact that does not exist. */
bool pms_reason_spell(struct pms_sentence *sentence, const struct pms_template *template,
		      const struct pms_request *request);

#endif
