// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "ring.h"
#include "undo.h"

static bool swapped(const char *what)
{
	const char *swap = getenv("RING_SWAP") ?: "";

	if (*swap && strcmp(swap, "write") && strcmp(swap, "direction"))
		fail("RING_SWAP=%s is unknown; give write or direction", swap);
	return !strcmp(swap, what);
}

int try_event(struct perf_event_attr attr, int pid, int cpu, int group, unsigned long flags)
{
	int fd;

	attr.size = sizeof(attr);
	attr.write_backward ^= swapped("direction");
	fd = syscall(SYS_perf_event_open, &attr, pid, cpu, group, flags | PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int event_open(struct perf_event_attr attr)
{
	int fd = try_event(attr, 0, -1, -1, 0);

	if (fd < 0)
		fail("cannot open event %u:%llu: %s", attr.type, attr.config, strerror(-fd));
	return fd;
}

static void *map(int fd, size_t length, bool writable)
{
	return mmap(NULL, length, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, fd, 0);
}

int try_map(struct ring *ring, int fd, struct mode mode, size_t pages)
{
	size_t length = (pages + 1) * PAGE;
	void *base = map(fd, length, mode.writable ^ swapped("write"));

	/* The first mapping has set the mode. The test gets the protection that it expects. */
	if (base != MAP_FAILED && swapped("write")) {
		void *first = base;

		base = map(fd, length, mode.writable);
		munmap(first, length);
	}
	if (base == MAP_FAILED)
		return -errno;

	*ring = (struct ring){
		.fd = fd,
		.mode = mode,
		.page = base,
		.data = (unsigned char *)base + PAGE,
		.size = pages * PAGE,
	};
	return 0;
}

struct ring ring_map(int fd, struct mode mode, size_t pages)
{
	struct ring ring;
	int error = try_map(&ring, fd, mode, pages);

	if (error)
		fail("cannot map %zu data pages: %s", pages, strerror(-error));
	return ring;
}

void ring_unmap(struct ring *ring)
{
	if (munmap(ring->page, PAGE + ring->size))
		fail("cannot unmap the ring: %m");
	ring->page = NULL;
	ring->data = NULL;
}

struct ring ring_open(struct perf_event_attr attr, struct mode mode, size_t pages)
{
	attr.write_backward = mode.backward;
	return ring_map(event_open(attr), mode, pages);
}

__u64 ring_head(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

void ring_set_tail(struct ring *ring, __u64 tail)
{
	__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
}

__u64 ring_position(const struct ring *ring, __u64 bytes)
{
	return ring->mode.backward ? -bytes : bytes;
}

__u64 ring_written(const struct ring *ring)
{
	return ring_position(ring, ring_head(ring));
}

void ring_copy(const struct ring *ring, __u64 position, void *to, size_t size)
{
	size_t offset = position & (ring->size - 1);
	size_t first = size < ring->size - offset ? size : ring->size - offset;

	if (size > ring->size)
		fail("cannot copy %zu bytes from a ring of %zu", size, ring->size);
	memcpy(to, ring->data + offset, first);
	memcpy((char *)to + first, ring->data, size - first);
}

struct record *ring_record(const struct ring *ring, __u64 position)
{
	struct perf_event_header header;
	struct record *record;

	ring_copy(ring, position, &header, sizeof(header));
	if (header.size < sizeof(header) || header.size % 8)
		fail("the record at %lld has a size of %u", position, header.size);
	record = malloc(header.size);
	if (!record)
		fail("out of memory");
	ring_copy(ring, position, record, header.size);
	return record;
}

static struct records walk(const struct ring *ring, __u64 since, __u64 head)
{
	__u64 position = ring->mode.backward ? head : since;
	__u64 left = ring_position(ring, head - since);
	struct records records = {};

	if (left > ring->size)
		fail("the head went from %lld to %lld in a ring of %zu bytes", since, head,
		     ring->size);
	records.at = calloc(left / sizeof(struct record) + 1, sizeof(*records.at));
	if (!records.at)
		fail("out of memory");

	while (left) {
		struct record *record = ring_record(ring, position);

		if (record->header.size > left)
			fail("the record at %lld has %u bytes, but only %llu are left", position,
			     record->header.size, left);
		records.at[records.count++] = record;
		position += record->header.size;
		left -= record->header.size;
	}
	return records;
}

struct records ring_since(const struct ring *ring, __u64 since)
{
	return walk(ring, since, ring_head(ring));
}

struct records ring_drain(struct ring *ring)
{
	__u64 head = ring_head(ring);
	struct records records = walk(ring, ring->page->data_tail, head);

	ring_set_tail(ring, head);
	return records;
}

struct record *nth_oldest(const struct ring *ring, struct records records, int n)
{
	if (n < 0 || n >= records.count)
		fail("there is no record %d among %d", n, records.count);
	return records.at[ring->mode.backward ? records.count - 1 - n : n];
}

int count_type(struct records records, __u32 type)
{
	int count = 0;

	for (int i = 0; i < records.count; i++)
		count += records.at[i]->header.type == type;
	return count;
}

__u64 sum_lost(struct records records)
{
	__u64 sum = 0;

	for (int i = 0; i < records.count; i++)
		if (records.at[i]->header.type == PERF_RECORD_LOST)
			sum += records.at[i]->word[1];
	return sum;
}

int try_ioctl(int fd, unsigned long request, unsigned long argument)
{
	return ioctl(fd, request, argument) < 0 ? -errno : 0;
}

void event_ioctl(int fd, unsigned long request, unsigned long argument)
{
	if (try_ioctl(fd, request, argument))
		fail("ioctl %#lx on an event: %m", request);
}

__u64 event_id(int fd)
{
	__u64 id;

	event_ioctl(fd, PERF_EVENT_IOC_ID, (unsigned long)&id);
	return id;
}

static __u64 read_word(int fd, int index)
{
	__u64 words[8];
	ssize_t size = read(fd, words, sizeof(words));

	if (size < (index + 1) * 8)
		fail("reading an event gave %zd bytes, without word %d", size, index);
	return words[index];
}

__u64 event_count(int fd)
{
	return read_word(fd, 0);
}

__u64 event_lost(int fd)
{
	return read_word(fd, 1);
}
