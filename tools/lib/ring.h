/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LIB_RING_H
#define LIB_RING_H

#include <limits.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ring_options {
	bool overwrite;		/* mapped read-only, so that the writer never waits for room */
	/*
	 * An overwriting writer destroys old bytes before the head shows it. This is the
	 * most that it may have under way; 0 will do only if it is stopped during drains.
	 */
	size_t margin;
};

/* One thread at a time may use a ring. */
struct ring {
	__u64 lost;		/* records, by the LOST records handed out so far */
	__u64 overwritten;	/* bytes that the writer took back before they were read */

	/* The rest is private. */
	struct perf_event_mmap_page *page;
	const char *data;
	char *copy;		/* of a wrapped record, or of an overwriting ring's batch */
	size_t size, mapped, margin;
	__u64 read_format;
	int fd, error;
	bool backward, overwrite;

	/*
	 * The batch is what the writer added up to @head: @length bytes from @start, of
	 * which the first @intact have survived and the first @done are handed out.
	 * Positions are longs, as in the kernel, so they wrap where its own do.
	 */
	unsigned long head, start;
	size_t length, intact, done;
};

/*
 * Maps @size bytes of data, a power of two of pages, for the event that was opened with
 * @attr. @fd stays the caller's. Those that return an int return 0 or a negative errno.
 */
int ring_map(struct ring *ring, int fd, const struct perf_event_attr *attr, size_t size,
	     struct ring_options options);

/* The same for a mapping that stays the caller's. @length includes the control page. */
int ring_attach(struct ring *ring, void *base, size_t length, bool backward,
		struct ring_options options);

void ring_release(struct ring *ring);

/*
 * Like ring->lost, but with the losses that no LOST record has announced yet, if
 * ring_map()'s event has PERF_FORMAT_LOST and not PERF_FORMAT_GROUP.
 */
int ring_lost(const struct ring *ring, __u64 *lost);

/* @record is whole and aligned, and lasts until the call returns. */
typedef void ring_fn(void *data, const struct perf_event_header *record);

#define RING_ALL	LONG_MAX

struct ring_lost_record {
	struct perf_event_header header;
	__u64 id, lost;
};

/* ring_drain()'s slow path: contiguous bytes that begin with a record, and their return. */
size_t __ring_take(struct ring *ring, bool *loaded, const char **span);
void __ring_give(struct ring *ring, size_t used);

/**
 * ring_drain() - hand out the records that were published before the call
 * @ring: the ring
 * @limit: the most records to hand out, or RING_ALL; the next drain goes on from there
 * @fn: gets each record, LOST records too, and must not drain or release @ring
 * @data: for @fn
 *
 * A drain finishes the last batch and takes one more, so no writer can keep it going.
 * Within a batch, a backward ring gives the newest record first.
 *
 * Return: the number of records, or -EBADMSG from the first corruption onwards.
 */
static inline long ring_drain(struct ring *ring, long limit, ring_fn *fn, void *data)
{
	bool loaded = false;
	long count = 0;

	while (count < limit) {
		const char *span = NULL, *at, *end;
		size_t length = __ring_take(ring, &loaded, &span);

		if (!length)
			break;
		at = span;
		end = span + length;
		do {
			const struct perf_event_header *record = (const void *)at;
			size_t size = __atomic_load_n(&record->size, __ATOMIC_RELAXED);

			/* A size of 0 wraps around, and fails too. */
			if (size - 1 >= (size_t)(end - at) || size % sizeof(*record))
				break;
			if (__builtin_expect(record->type == PERF_RECORD_LOST, 0)) {
				if (size < sizeof(struct ring_lost_record))
					break;
				ring->lost += ((const struct ring_lost_record *)record)->lost;
			}
			fn(data, record);
			at += size;
		} while (++count < limit && at != end);
		__ring_give(ring, at - span);
	}
	return ring->error ?: count;
}

#endif
