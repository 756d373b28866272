// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a perf ring in any of its four modes.
 *
 * A writable ring is read in place, since the tail keeps the writer away. Nothing
 * protects an overwriting ring, so it is copied first, and a second look at the head
 * tells how much of the copy to believe.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "ring.h"

#define ALIGNMENT	sizeof(struct perf_event_header)
#define MAX_RECORD	((size_t)UINT16_MAX)

/* PERF_FORMAT_LOST, which headers before Linux 6.0 lack. */
#define FORMAT_LOST	0x10U

/* A forward drain frees room this often in a lap: each store takes the head's cache line. */
#define STRIDES		4

int ring_attach(struct ring *ring, void *base, size_t length, bool backward,
		struct ring_options options)
{
	struct perf_event_mmap_page *page = base;
	__u64 offset, size, tail;

	*ring = (struct ring){ .fd = -1 };
	if (length <= sizeof(*page))
		return -EINVAL;

	/* Read once: whatever becomes of the page, the bounds stay those checked here. */
	offset = __atomic_load_n(&page->data_offset, __ATOMIC_RELAXED);
	size = __atomic_load_n(&page->data_size, __ATOMIC_RELAXED);
	tail = options.overwrite ? 0 : __atomic_load_n(&page->data_tail, __ATOMIC_RELAXED);
	if (offset < sizeof(*page) || offset >= length || size != length - offset ||
	    !powerof2(size) || (offset | size | tail) % ALIGNMENT)
		return -EBADMSG;
	if (options.margin > size - ALIGNMENT)
		return -EINVAL;

	ring->copy = malloc(options.overwrite ? size : MIN(size, MAX_RECORD));
	if (!ring->copy)
		return -ENOMEM;
	ring->page = page;
	ring->data = (const char *)base + offset;
	ring->size = size;
	ring->margin = roundup(options.margin, ALIGNMENT);
	ring->backward = backward;
	ring->overwrite = options.overwrite;
	ring->head = tail;
	return 0;
}

int ring_map(struct ring *ring, int fd, const struct perf_event_attr *attr, size_t size,
	     struct ring_options options)
{
	int protection = options.overwrite ? PROT_READ : PROT_READ | PROT_WRITE;
	size_t page = getpagesize(), length = page + size;
	void *base;
	int err;

	*ring = (struct ring){ .fd = -1 };
	if (size < page || !powerof2(size))
		return -EINVAL;
	base = mmap(NULL, length, protection, MAP_SHARED, fd, 0);
	if (base == MAP_FAILED)
		return -errno;
	err = ring_attach(ring, base, length, attr->write_backward, options);
	if (err) {
		munmap(base, length);
		return err;
	}
	ring->mapped = length;
	ring->fd = fd;
	ring->read_format = attr->read_format;
	return 0;
}

void ring_release(struct ring *ring)
{
	if (ring->mapped)
		munmap(ring->page, ring->mapped);
	free(ring->copy);
	*ring = (struct ring){ .fd = -1 };
}

int ring_lost(const struct ring *ring, __u64 *lost)
{
	/* The count, then up to two times and an id, then the losses. */
	size_t last = 1 + __builtin_popcountll(ring->read_format & (FORMAT_LOST - 1));
	__u64 values[5];
	ssize_t got;

	*lost = ring->lost;
	/* A group's read forgets the losses as soon as a child inherits the event. */
	if ((ring->read_format & (FORMAT_LOST | PERF_FORMAT_GROUP)) != FORMAT_LOST)
		return 0;
	got = read(ring->fd, values, sizeof(values));
	if (got < 0)
		return -errno;
	if ((size_t)got < (last + 1) * sizeof(*values))
		return -ENODATA;
	/* LOST records also cover the events that were redirected to this ring. */
	*lost = MAX(*lost, values[last]);
	return 0;
}

/* Moves @head to the writer's, and returns how many bytes that is. */
static size_t follow_head(struct ring *ring, unsigned long *head)
{
	/* Pairs with the smp_wmb() in perf_output_put_handle(): data first, then the head. */
	unsigned long now = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	__u64 moved = ring->backward ? *head - now : now - *head;

	if (moved % ALIGNMENT || moved > (ring->overwrite ? INT64_MAX : ring->size)) {
		ring->error = -EBADMSG;
		return 0;
	}
	*head = now;
	return moved;
}

static void store_tail(struct ring *ring, unsigned long tail)
{
	/* Pairs with the control dependency in __perf_output_begin(): our reads come first. */
	__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
}

static void copy_out(struct ring *ring, unsigned long position, size_t length)
{
	size_t offset = position & (ring->size - 1), first = MIN(length, ring->size - offset);

	memcpy(ring->copy, ring->data + offset, first);
	memcpy(ring->copy + first, ring->data, length - first);
}

/* How much of the batch is safe from a writer that has gone @moved bytes beyond it. */
static size_t surviving(const struct ring *ring, size_t moved)
{
	size_t room = ring->size - ring->margin;

	room -= MIN(room, moved);
	if (ring->length <= room)
		return ring->length;
	/* The oldest bytes go first. Going forward, they held the only known boundary. */
	return ring->backward ? room : 0;
}

static void copy_batch(struct ring *ring)
{
	unsigned long head = ring->head;
	size_t copied = surviving(ring, 0);

	copy_out(ring, ring->start, copied);
	/* As in a seqlock's reader, the copy must be complete before the second look. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	ring->intact = surviving(ring, follow_head(ring, &head));
}

static void load_batch(struct ring *ring)
{
	unsigned long previous = ring->head;

	ring->length = follow_head(ring, &ring->head);
	ring->start = ring->backward ? ring->head : previous;
	ring->intact = ring->length;
	ring->done = 0;
	if (ring->overwrite && ring->length)
		copy_batch(ring);
}

static size_t size_at(const char *at)
{
	const struct perf_event_header *header = (const void *)at;

	return __atomic_load_n(&header->size, __ATOMIC_RELAXED);
}

static size_t span_in_copy(struct ring *ring, const char **span)
{
	size_t left = ring->intact - ring->done;

	*span = ring->copy + ring->done;
	/* Where the writer has cut the batch short, a record that runs over is no error. */
	if (ring->intact < ring->length && (!left || size_at(*span) > left)) {
		ring->overwritten += ring->length - ring->done;
		ring->done = ring->length;
		return 0;
	}
	return left;
}

static size_t span_in_place(struct ring *ring, const char **span)
{
	size_t offset = (ring->start + ring->done) & (ring->size - 1);
	size_t left = ring->length - ring->done, edge = ring->size - offset;
	size_t size = roundup(size_at(ring->data + offset), ALIGNMENT);

	if (size > edge && size <= MIN(left, MAX_RECORD)) {
		copy_out(ring, offset, size);
		*span = ring->copy;
		return size;
	}
	*span = ring->data + offset;
	size = MAX(size, roundup(ring->size / STRIDES, ALIGNMENT));
	return MIN(size, MIN(left, edge));
}

size_t __ring_take(struct ring *ring, bool *loaded, const char **span)
{
	size_t length = 0;

	while (!length && !ring->error) {
		if (ring->done < ring->length) {
			length = ring->overwrite ? span_in_copy(ring, span) :
						   span_in_place(ring, span);
			continue;
		}
		if (*loaded)
			break;
		load_batch(ring);
		*loaded = true;
	}
	return length;
}

void __ring_give(struct ring *ring, size_t used)
{
	/* A span has room for its first record, so that was refused for its header. */
	if (!used) {
		ring->error = -EBADMSG;
		return;
	}
	ring->done += used;
	if (ring->overwrite)
		return;
	/* Going backward, the bytes next to the tail are the last to be read. */
	if (!ring->backward)
		store_tail(ring, ring->start + ring->done);
	else if (ring->done == ring->length)
		store_tail(ring, ring->head);
}
