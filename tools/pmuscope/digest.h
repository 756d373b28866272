/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSCOPE_DIGEST_H
#define PMUSCOPE_DIGEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct answer;
struct options;
struct pidns;

/* Folds answers that repeat, and prints them. Set the first two members, and zero the rest. */
struct digest {
	const struct options *options;
	const struct pidns *ns;

	struct fold *folds;	/* oldest first */
	size_t nr_folds;
	bool found;
};

void digest_add(struct digest *digest, const struct answer *answer, uint64_t time);

/* Prints what has waited long enough for repeats. Flushing prints all. */
void digest_tick(struct digest *digest, uint64_t time);
void digest_flush(struct digest *digest);
void digest_release(struct digest *digest);

#endif
