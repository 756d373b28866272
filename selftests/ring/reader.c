// SPDX-License-Identifier: GPL-2.0
/* The reader on the kernel's own rings, in each of the four modes. */
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "fixture.h"
#include "numbered.h"

#define RECORD		sizeof(struct numbered)
#define HOST_RECORDS	10000000
#define LAB_RECORDS	10000

struct reader {
	struct source source;
	struct ring ring;
	__u32 total;		/* more than any record's number */
	bool *seen;
	__u64 delivered, wrong;
	long first, last;	/* of the latest drain, or -1 */
	bool awaited;		/* the writing thread waits for a drain */
};

FIXTURE(reader) {
	struct reader reader;
	size_t size;
	__u32 capacity;
};

FIXTURE_VARIANT(reader) {
	bool backward, overwrite;
};

FIXTURE_VARIANT_ADD(reader, rw_forward) { false, false };
FIXTURE_VARIANT_ADD(reader, rw_backward) { true, false };
FIXTURE_VARIANT_ADD(reader, ro_forward) { false, true };
FIXTURE_VARIANT_ADD(reader, ro_backward) { true, true };

static int map(struct reader *reader, size_t size, bool overwrite, size_t margin)
{
	ring_release(&reader->ring);
	return ring_map(&reader->ring, reader->source.fd, &reader->source.attr, size,
			(struct ring_options){ overwrite, margin });
}

FIXTURE_SETUP(reader)
{
	struct reader *reader = &self->reader;

	NEED_PERF();
	source_open(&reader->source, gettid(), variant->backward);
	ASSERT_GE(reader->source.fd, 0);
	self->size = getpagesize();
	self->capacity = self->size / RECORD;
	ASSERT_EQ(0, map(reader, self->size, variant->overwrite, 0));
	reader->total = HOST_RECORDS;
	reader->seen = calloc(reader->total, sizeof(*reader->seen));
	ASSERT_NE(NULL, reader->seen);
}

FIXTURE_TEARDOWN(reader)
{
	ring_release(&self->reader.ring);
	close(self->reader.source.fd);
	free(self->reader.seen);
}

/* A record is wrong if it is damaged, repeated or out of order. */
static void verify(void *data, const struct perf_event_header *record)
{
	struct reader *reader = data;
	long number = source_number(&reader->source, record);
	bool older = number < reader->last;

	if (record->type == PERF_RECORD_LOST)
		return;
	if (number < 0 || number >= reader->total || reader->seen[number] ||
	    (reader->last >= 0 && older != reader->source.attr.write_backward)) {
		reader->wrong++;
		return;
	}
	reader->seen[number] = true;
	reader->delivered++;
	if (reader->first < 0)
		reader->first = number;
	reader->last = number;
}

static long drain(struct reader *reader, long limit)
{
	reader->first = -1;
	reader->last = -1;
	return ring_drain(&reader->ring, limit, verify, reader);
}

TEST_F(reader, records_come_whole_and_in_order_lap_after_lap)
{
	struct reader *reader = &self->reader;

	ASSERT_EQ(0, drain(reader, RING_ALL));
	for (__u32 count = 1; count <= self->capacity; count += 10) {
		source_produce(&reader->source, count);
		ASSERT_EQ(count, drain(reader, RING_ALL));
		ASSERT_EQ(reader->source.produced - (variant->backward ? 1 : count), reader->first);
	}
	EXPECT_EQ(0, reader->wrong);
	EXPECT_EQ(0, reader->ring.lost + reader->ring.overwritten);
}

TEST_F(reader, a_limited_drain_is_continued_by_the_next)
{
	struct reader *reader = &self->reader;

	source_produce(&reader->source, 10);
	ASSERT_EQ(4, drain(reader, 4));
	source_produce(&reader->source, 5);
	ASSERT_EQ(6, drain(reader, 6));
	EXPECT_EQ(variant->backward ? 5 : 4, reader->first);
	EXPECT_EQ(5, drain(reader, RING_ALL));
	EXPECT_EQ(15, reader->delivered);
}

static void verify_and_produce(void *data, const struct perf_event_header *record)
{
	struct reader *reader = data;

	verify(reader, record);
	source_produce(&reader->source, 1);
}

TEST_F(reader, a_writer_that_keeps_up_does_not_prolong_a_drain)
{
	struct reader *reader = &self->reader;

	source_produce(&reader->source, 10);
	EXPECT_EQ(10, ring_drain(&reader->ring, 1000, verify_and_produce, reader));
	EXPECT_EQ(10, drain(reader, RING_ALL));
}

TEST_F(reader, an_overflow_is_accounted_for)
{
	__u32 kept = variant->overwrite && !variant->backward ? 0 : self->capacity;
	__u32 count = 3 * self->capacity, missing = count - kept;
	__u32 dropped = variant->overwrite ? 0 : missing;
	struct reader *reader = &self->reader;
	__u64 lost;

	source_produce(&reader->source, count);
	ASSERT_EQ(kept, drain(reader, RING_ALL));
	EXPECT_EQ(!variant->overwrite, reader->seen[0]);
	EXPECT_EQ(variant->overwrite && variant->backward, reader->seen[count - 1]);
	EXPECT_EQ((missing - dropped) * RECORD, reader->ring.overwritten);

	/* Only PERF_FORMAT_LOST knows of the loss until another record is written. */
	ASSERT_EQ(0, ring_lost(&reader->ring, &lost));
	EXPECT_EQ(format_lost() ? dropped : 0, lost);
	source_produce(&reader->source, 1);
	ASSERT_EQ(dropped ? 2 : 1, drain(reader, RING_ALL));
	EXPECT_EQ(dropped, reader->ring.lost);
	ASSERT_EQ(0, ring_lost(&reader->ring, &lost));
	EXPECT_EQ(dropped, lost);
	EXPECT_EQ(0, reader->wrong);
}

TEST_F(reader, records_missed_in_a_pause_count_as_lost)
{
	struct reader *reader = &self->reader;

	ASSERT_EQ(0, ioctl(reader->source.fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	source_produce(&reader->source, 7);
	ASSERT_EQ(0, ioctl(reader->source.fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0));
	source_produce(&reader->source, 1);
	EXPECT_EQ(2, drain(reader, RING_ALL));
	EXPECT_EQ(7, reader->first);
	EXPECT_EQ(7, reader->ring.lost);
}

TEST_F(reader, a_size_or_margin_that_cannot_work_is_refused)
{
	struct reader *reader = &self->reader;

	EXPECT_EQ(-EINVAL, map(reader, 0, variant->overwrite, 0));
	EXPECT_EQ(-EINVAL, map(reader, 3 * self->size, variant->overwrite, 0));
	EXPECT_EQ(-EINVAL, map(reader, self->size, variant->overwrite, self->size));
	/* The kernel would refuse another size if a mapping had been left behind. */
	EXPECT_EQ(0, map(reader, 2 * self->size, variant->overwrite, 0));
}

static __u32 produced(struct reader *reader)
{
	return __atomic_load_n(&reader->source.produced, __ATOMIC_ACQUIRE);
}

/* Lags by anything up to a lap and a quarter, so that the writer often catches it reading. */
static void *read_along(void *data)
{
	struct reader *reader = data;
	__u32 lap = reader->ring.size / RECORD, last = reader->total - 1;
	unsigned int seed = 1;

	while (produced(reader) < last) {
		__u32 until = produced(reader) + rand_r(&seed) % (lap + lap / 4);
		bool awaited;

		do {
			awaited = __atomic_load_n(&reader->awaited, __ATOMIC_ACQUIRE);
		} while (!awaited && produced(reader) < until && produced(reader) < last);
		if (drain(reader, RING_ALL) < 0)
			reader->wrong++;
		if (awaited)
			__atomic_store_n(&reader->awaited, false, __ATOMIC_RELEASE);
	}
	return NULL;
}

static void await_drain(struct reader *reader)
{
	__atomic_store_n(&reader->awaited, true, __ATOMIC_RELEASE);
	while (__atomic_load_n(&reader->awaited, __ATOMIC_ACQUIRE))
		usleep(1);
}

/*
 * Rests between bursts, which usually gives the reader a turn in an emulator that runs its CPUs
 * in turn. Nothing promises that, so now and then it writes half a lap between two drains.
 * Returns the number of those records, which must all be delivered.
 */
static __u32 write_along(struct reader *reader)
{
	__u32 lap = reader->ring.size / RECORD, left = reader->total - 1, certain = 0;
	unsigned int seed = 2;

	for (int round = 0; left; round++) {
		__u32 burst = rand_r(&seed) % (2 * lap);

		if (round % 8 == 0 && left > lap) {
			await_drain(reader);
			source_produce(&reader->source, lap / 2);
			await_drain(reader);
			certain += lap / 2;
			left -= lap / 2;
		}
		burst = burst < left ? burst : left;
		source_produce(&reader->source, burst);
		left -= burst;
		usleep(1);
	}
	return certain;
}

TEST_F_TIMEOUT(reader, across_cores_produced_equals_delivered_plus_lost, 200)
{
	bool is_short = in_lab() || getenv("SHORT");
	struct reader *reader = &self->reader;
	cpu_set_t writing = {}, reading = {};
	__u64 lost, overwritten, certain;
	pthread_attr_t attr;
	pthread_t thread;

	NEED_TWO_CPUS();
	CPU_SET(usable_cpu(0), &writing);
	CPU_SET(usable_cpu(1), &reading);
	reader->total = is_short ? LAB_RECORDS : HOST_RECORDS;
	ASSERT_EQ(0, map(reader, (is_short ? 1 : 16) * self->size, variant->overwrite, 2 * RECORD));

	ASSERT_EQ(0, sched_setaffinity(0, sizeof(writing), &writing));
	ASSERT_EQ(0, pthread_attr_init(&attr));
	ASSERT_EQ(0, pthread_attr_setaffinity_np(&attr, sizeof(reading), &reading));
	/* Or the new thread would leave a FORK record. */
	ASSERT_EQ(0, ioctl(reader->source.fd, PERF_EVENT_IOC_DISABLE, 0));
	ASSERT_EQ(0, pthread_create(&thread, &attr, read_along, reader));
	ASSERT_EQ(0, ioctl(reader->source.fd, PERF_EVENT_IOC_ENABLE, 0));
	certain = write_along(reader);
	ASSERT_EQ(0, pthread_join(thread, NULL));

	/* The last record goes into an empty ring, and brings out the last LOST record. */
	ASSERT_LE(0, drain(reader, RING_ALL));
	source_produce(&reader->source, 1);
	ASSERT_LT(0, drain(reader, RING_ALL));

	ASSERT_EQ(0, ring_lost(&reader->ring, &lost));
	overwritten = reader->ring.overwritten / RECORD;
	TH_LOG("%u produced: %llu delivered, %llu lost, %llu overwritten",
	       reader->source.produced, reader->delivered, lost, overwritten);
	EXPECT_EQ(0, reader->wrong);
	EXPECT_EQ(reader->total, reader->delivered + (variant->overwrite ? overwritten : lost));
	EXPECT_EQ(0, variant->overwrite ? lost : overwritten);
	EXPECT_EQ(lost, reader->ring.lost);
	EXPECT_LT(certain, reader->delivered);
}

TEST_HARNESS_MAIN
