// SPDX-License-Identifier: GPL-2.0
/*
 * Drains one full ring with libbpf's reader and with ours. A BPF program fills it once,
 * and the tail is put back before each drain. libbpf gets its raw interface, which is
 * its faster one, and is spared epoll.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "ring.h"

#define ROUNDS		301
#define STACK		256
/* Before the payload: the header, and the size of the raw data. */
#define OVERHEAD	(sizeof(struct perf_event_header) + sizeof(uint32_t))

enum reader { LIBBPF, INLINED, CALLED, READERS };

struct tally {
	uint64_t records, sum;
};

/* Records of @least bytes, plus a random choice of the bits in @spread. */
struct load {
	const char *name;
	int least, spread;
};

struct bench {
	struct perf_buffer *buffer;
	struct perf_event_mmap_page *page;
	size_t size;
	uint64_t tail;
	struct tally tally;
};

/* Every reader's work: the first word of the payload, which is random. */
static void add(void *data, const struct perf_event_header *record)
{
	struct tally *tally = data;

	tally->records++;
	tally->sum += *(const uint32_t *)((const char *)record + OVERHEAD);
}

static enum bpf_perf_event_ret add_for_libbpf(void *data, int cpu __attribute__((unused)),
					      struct perf_event_header *record)
{
	add(data, record);
	return LIBBPF_PERF_EVENT_CONT;
}

#define INSN(...)	((struct bpf_insn){ __VA_ARGS__ })

/* bpf_perf_event_output(ctx, map, BPF_F_CURRENT_CPU, random bytes, their length) */
static int load_producer(int map, const struct load *load)
{
	struct bpf_insn code[STACK / 8 + 20], *at = code;

	*at++ = INSN(BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_6, BPF_REG_1, 0, 0);
	*at++ = INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_prandom_u32);
	for (short offset = -STACK; offset < 0; offset += 8)
		*at++ = INSN(BPF_STX | BPF_MEM | BPF_DW, BPF_REG_10, BPF_REG_0, offset, 0);
	*at++ = INSN(BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_6, 0, 0);
	*at++ = INSN(BPF_LD | BPF_DW, BPF_REG_2, BPF_PSEUDO_MAP_FD, 0, map);
	*at++ = INSN(0, 0, 0, 0, 0);
	*at++ = INSN(BPF_ALU | BPF_MOV, BPF_REG_3, 0, 0, (int)BPF_F_CURRENT_CPU);
	*at++ = INSN(BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_4, BPF_REG_10, 0, 0);
	*at++ = INSN(BPF_ALU64 | BPF_ADD, BPF_REG_4, 0, 0, -STACK);
	*at++ = INSN(BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_5, BPF_REG_0, 0, 0);
	*at++ = INSN(BPF_ALU64 | BPF_AND, BPF_REG_5, 0, 0, load->spread);
	*at++ = INSN(BPF_ALU64 | BPF_ADD, BPF_REG_5, 0, 0, load->least - (int)OVERHEAD);
	*at++ = INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_output);
	*at++ = INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
	return bpf_prog_load(BPF_PROG_TYPE_SCHED_CLS, NULL, "GPL", code, at - code, NULL);
}

static void produce(int program, size_t count)
{
	char packet[64] = {};

	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = packet, .data_size_in = sizeof(packet),
		    .repeat = (int)count);

	if (bpf_prog_test_run_opts(program, &run))
		err(2, "cannot run the BPF program");
}

/* The records start in mid-ring, so that the drain wraps. */
static void fill(struct bench *bench, int cpu, const struct load *load)
{
	int map = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, NULL, 4, 4, cpu + 1, NULL);
	size_t count = bench->size / load->least, size;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_BPF_OUTPUT,
		.sample_type = PERF_SAMPLE_RAW,
		.sample_period = 1,
	};
	int program;

	LIBBPF_OPTS(perf_buffer_raw_opts, one, .cpu_cnt = 1, .cpus = &cpu, .map_keys = &cpu);

	if (map < 0)
		err(2, "cannot create a BPF map, which takes root");
	bench->buffer = perf_buffer__new_raw(map, bench->size / getpagesize(), &attr,
					     add_for_libbpf, &bench->tally, &one);
	if (!bench->buffer || perf_buffer__buffer(bench->buffer, 0, (void **)&bench->page, &size))
		err(2, "cannot open a ring of %zu bytes", bench->size);
	program = load_producer(map, load);
	if (program < 0)
		err(2, "cannot load the BPF program");

	produce(program, count / 3);
	bench->tail = bench->page->data_head;
	bench->page->data_tail = bench->tail;
	produce(program, count);
	close(program);
	close(map);
	if (bench->page->data_head - bench->tail + load->least + load->spread < bench->size)
		errx(2, "the BPF program left room in the ring");
}

static double cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double time_drain(struct bench *bench, enum reader reader)
{
	ring_fn *opaque = add;
	double start, end;
	struct ring ring;
	long result;

	/* Hides the target, so that CALLED pays for an indirect call as libbpf does. */
	__asm__("" : "+r"(opaque));
	bench->tally = (struct tally){};
	bench->page->data_tail = bench->tail;
	if (ring_attach(&ring, bench->page, getpagesize() + bench->size, false,
			(struct ring_options){}))
		errx(2, "cannot attach to libbpf's ring");

	start = cpu_ns();
	if (reader == LIBBPF)
		result = perf_buffer__consume_buffer(bench->buffer, 0);
	else if (reader == INLINED)
		result = ring_drain(&ring, RING_ALL, add, &bench->tally);
	else
		result = ring_drain(&ring, RING_ALL, opaque, &bench->tally);
	end = cpu_ns();

	if (result < 0)
		errx(2, "reader %d failed with %ld", reader, result);
	ring_release(&ring);
	return end - start;
}

static int compare(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static void measure(int cpu, size_t size, const struct load *load)
{
	double times[READERS][ROUNDS], median[READERS];
	struct bench bench = { .size = size };
	uint64_t count, sum;

	fill(&bench, cpu, load);
	time_drain(&bench, LIBBPF);
	count = bench.tally.records;
	sum = bench.tally.sum;
	for (int round = 0; round < ROUNDS; round++) {
		for (int turn = 0; turn < READERS; turn++) {
			enum reader reader = (round + turn) % READERS;

			times[reader][round] = time_drain(&bench, reader) / (double)count;
			if (bench.tally.records != count || bench.tally.sum != sum)
				errx(2, "reader %d got other records than libbpf", reader);
		}
	}
	perf_buffer__free(bench.buffer);

	printf("%5zu KiB %7s", size >> 10, load->name);
	for (int reader = 0; reader < READERS; reader++) {
		double *sorted = times[reader];

		qsort(sorted, ROUNDS, sizeof(*sorted), compare);
		median[reader] = sorted[ROUNDS / 2];
		printf("  %5.2f (%5.2f-%5.2f)", median[reader], sorted[ROUNDS / 4],
		       sorted[3 * ROUNDS / 4]);
	}
	puts(median[INLINED] > median[LIBBPF] || median[CALLED] > median[LIBBPF] ?
	     "  slower" : "");
}

int main(void)
{
	static const struct load loads[] = {
		{ "32 B", 32, 0 }, { "264 B", 264, 0 }, { "32-88 B", 32, 56 },
	};
	static const size_t sizes[] = { 512 << 10, 16 << 20 };
	int cpu = sched_getcpu();
	cpu_set_t here = {};

	CPU_SET(cpu, &here);
	if (sched_setaffinity(0, sizeof(here), &here))
		err(2, "cannot stay on CPU %d", cpu);

	printf("CPU ns a record: median (quartiles) of %d drains; libbpf %s\n", ROUNDS,
	       libbpf_version_string());
	printf("%9s %7s  %19s  %19s  %19s\n", "ring", "record", "libbpf", "ours, inlined",
	       "ours, by pointer");
	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++)
		for (size_t j = 0; j < sizeof(loads) / sizeof(*loads); j++)
			measure(cpu, sizes[i], &loads[j]);
	return 0;
}
