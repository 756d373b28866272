// SPDX-License-Identifier: GPL-2.0
/* PERF_EVENT_IOC_PAUSE_OUTPUT. */
#include "fixture.h"

static void pause_output(int fd, unsigned long pause)
{
	event_ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, pause);
}

TEST(pause_needs_data_pages)
{
	int fd;

	NEED_PERF();
	fd = event_open(comm_attr());
	for (int pause = 0; pause <= 1; pause++)
		EXPECT_EQ(-EINVAL, try_ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, pause));
	ring_map(fd, RW_FORWARD, 0);
	for (int pause = 0; pause <= 1; pause++)
		EXPECT_EQ(-EINVAL, try_ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, pause));
}

TEST_F(ring, one_resume_ends_any_number_of_pauses)
{
	struct ring *ring = &self->ring;

	pause_output(ring->fd, 0x100);
	emit(0, 1);
	pause_output(ring->fd, 1);
	emit(1, 1);
	EXPECT_EQ(0, ring_head(ring));

	pause_output(ring->fd, 0);
	emit(2, 1);
	EXPECT_EQ(1, count_type(ring_since(ring, 0), PERF_RECORD_COMM));
}

TEST_F(ring, any_attached_descriptor_pauses_every_writer)
{
	struct perf_event_attr attr = comm_attr();
	struct ring *ring = &self->ring;
	struct records records;
	int other;

	attr.write_backward = variant->mode.backward;
	other = event_open(attr);
	event_ioctl(other, PERF_EVENT_IOC_SET_OUTPUT, ring->fd);

	pause_output(other, 1);
	emit(0, 3);
	EXPECT_EQ(0, ring_head(ring));

	pause_output(ring->fd, 0);
	emit(3, 1);
	records = ring_since(ring, 0);
	EXPECT_EQ(2, count_type(records, PERF_RECORD_COMM));
	EXPECT_EQ(2 * 3, sum_lost(records));
}

TEST_F(ring, paused_ring_stands_still_while_its_event_counts)
{
	struct perf_event_attr attr = fault_attr();
	struct ring ring;
	__u64 head;

	attr.read_format = format_lost();
	ring = ring_open(attr, variant->mode, 1);
	emit_faults(ring.fd, 2);
	head = ring_head(&ring);

	pause_output(ring.fd, 1);
	emit_faults(ring.fd, 5);
	EXPECT_EQ(head, ring_head(&ring));
	EXPECT_EQ(2, ring_since(&ring, 0).count);
	EXPECT_EQ(2 + 5, event_count(ring.fd));
	if (attr.read_format)
		EXPECT_EQ(5, event_lost(ring.fd));
}

TEST_F(ring, first_record_after_a_pause_reports_the_loss)
{
	struct ring *ring = &self->ring;
	struct records records;

	pause_output(ring->fd, 1);
	emit(0, 7);
	pause_output(ring->fd, 0);
	EXPECT_EQ(0, ring_head(ring));

	emit(7, 1);
	records = ring_since(ring, 0);
	ASSERT_EQ(2, records.count);
	EXPECT_EQ(PERF_RECORD_LOST, records.at[0]->header.type);
	EXPECT_EQ(7, sum_lost(records));
	EXPECT_EQ(7, number_of(records.at[1]));
}

TEST_HARNESS_MAIN
