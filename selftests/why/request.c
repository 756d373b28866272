// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "files.h"
#include "props.h"
#include "request.h"
#include "undo.h"

#define PAGE		4096L
#define FILE_MAX_FILE	"/proc/sys/fs/file-max"

/* Held open, since a full file table would keep them from being opened again. */
static int paranoid_fd, file_max_fd;
static long paranoid = -1, file_max;
static long value;

void prepare_requests(void)
{
	char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);

	if (pages == MAP_FAILED || mprotect(pages + PAGE, PAGE, PROT_NONE))
		fail("cannot map a page with a guard: %m");
	props.attr = (long)pages + PAGE - ATTR_ROOM;
	props.value = (long)&value;

	file_max = read_number(FILE_MAX_FILE);
	change_text(FILE_MAX_FILE, format("%ld", file_max));
	change_text(PARANOID_FILE, format("%ld", paranoid));
	file_max_fd = open(FILE_MAX_FILE, O_WRONLY);
	paranoid_fd = open(PARANOID_FILE, O_WRONLY);
}

struct request plain_request(void)
{
	return (struct request){ {
		[ATTR] = props.attr, [CPU] = -1, [GROUP] = -1, [SIZE] = PERF_ATTR_SIZE_VER6,
		[TYPE] = PERF_TYPE_SOFTWARE, [CONFIG] = PERF_COUNT_SW_CPU_CLOCK, [CLOCK] = -1,
		[EXCLUDE_KERNEL] = 1, [ARG] = props.value, [PARANOID] = -1,
	} };
}

void apply(struct request *request, const struct setting *settings)
{
	for (const struct setting *s = settings; s->knob != END; s++) {
		long *knob = &request->knob[s->knob];

		*knob = (adds_up(s->knob) ? *knob : 0) | (s->value + (s->prop ? *s->prop : 0));
	}
}

static void write_attr(const long *k)
{
	struct perf_event_attr *attr = memset((void *)props.attr, 0, ATTR_ROOM);
	char *bytes = (char *)attr;

	*attr = (struct perf_event_attr){
		.size = k[SIZE], .type = k[TYPE], .config = k[CONFIG], .config1 = k[CONFIG1],
		.config2 = k[CONFIG2], .bp_type = k[BP_TYPE], .sample_period = k[PERIOD],
		.freq = k[FREQ], .sample_type = k[SAMPLE], .read_format = k[READ_FORMAT],
		.branch_sample_type = k[BRANCHES], .sample_regs_user = k[REGS_USER],
		.sample_regs_intr = k[REGS_INTR], .sample_stack_user = k[STACK_USER],
		.sample_max_stack = k[MAX_STACK], .__reserved_2 = k[RESERVED],
		.use_clockid = k[CLOCK] >= 0, .clockid = k[CLOCK] >= 0 ? k[CLOCK] : 0,
		.inherit = k[INHERIT], .inherit_thread = k[INHERIT_THREAD], .pinned = k[PINNED],
		.exclusive = k[EXCLUSIVE], .precise_ip = k[PRECISE], .write_backward = k[BACKWARD],
		.namespaces = k[NAMESPACES], .text_poke = k[TEXT_POKE],
		.exclude_kernel = k[EXCLUDE_KERNEL],
		.exclude_callchain_user = k[EXCLUDE_USER_CHAIN],
		.exclude_callchain_kernel = k[EXCLUDE_KERNEL_CHAIN],
		.enable_on_exec = k[ENABLE_ON_EXEC], .remove_on_exec = k[REMOVE_ON_EXEC],
		.sigtrap = k[SIGTRAP_BIT], .aux_output = k[AUX_OUTPUT],
		.aux_sample_size = k[AUX_SAMPLE],
		/* A PMU does not count disabled members when it weighs a group. */
		.disabled = k[GROUP] == -1 || (k[FLAGS] & PERF_FLAG_FD_NO_GROUP),
	};
	bytes[PERF_ATTR_SIZE_VER6 - sizeof(__u32)] = k[AUX_ACTION];
	bytes[ATTR_ROOM - 1] = k[LAST_BYTE];
}

int open_request(const struct request *request)
{
	const long *k = request->knob;
	long fd;

	write_attr(k);
	fd = syscall(SYS_perf_event_open, k[ATTR], k[PID], k[CPU], k[GROUP], k[FLAGS]);
	return fd < 0 ? -errno : (int)fd;
}

static void set_sysctl(int fd, long number)
{
	char text[32];

	if (pwrite(fd, text, sprintf(text, "%ld", number), 0) < 0)
		fail("cannot set a sysctl to %ld: %m", number);
}

static void drop_capabilities(unsigned long mask)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];

	if (syscall(SYS_capget, &header, sets))
		fail("capget: %m");
	sets[0].effective = sets[0].permitted & ~mask;
	sets[1].effective = sets[1].permitted & ~(mask >> 32);
	if (syscall(SYS_capset, &header, sets))
		fail("capset: %m");
}

static void close_limit(int resource, bool closed)
{
	struct rlimit limit;

	getrlimit(resource, &limit);
	limit.rlim_cur = closed ? 0 : limit.rlim_max;
	if (setrlimit(resource, &limit))
		fail("setrlimit: %m");
}

/* Until the next boot. */
static void lock_down(void)
{
	if (!strstr(read_text(security_file("lockdown")), "[confidentiality]"))
		write_text(security_file("lockdown"), "confidentiality");
}

/* Sets the circumstances up, or with !@on takes down those that would hamper the test. */
static void constrain(const long *k, bool on)
{
	if (k[DROP] && !on)
		drop_capabilities(0);
	if (k[PARANOID] != paranoid) {
		paranoid = k[PARANOID];
		set_sysctl(paranoid_fd, paranoid);
	}
	if (k[LOCKDOWN] && on)
		lock_down();
	if (k[POLICY] && setregid(on ? k[POLICY] : 0, 0))
		fail("setregid: %m");
	if (k[NO_DESCRIPTORS])
		close_limit(RLIMIT_NOFILE, on);
	if (k[NO_MEMLOCK])
		close_limit(RLIMIT_MEMLOCK, on);
	if (k[NO_FILES])
		set_sysctl(file_max_fd, on ? 0 : file_max);
	if (k[DROP] && on)
		drop_capabilities(k[DROP]);
}

/* Without MAP_NORESERVE, a huge private mapping would be refused before perf saw it. */
static void *map(void *at, long pages, int flags, int fd, long offset)
{
	return mmap(at, pages * PAGE, PROT_READ | PROT_WRITE, flags | MAP_NORESERVE, fd,
		    offset * PAGE);
}

static bool call_fails(const long *k, int fd, void *ring)
{
	void *mapping;

	switch (k[CALL]) {
	case MMAP:
		mapping = map(NULL, k[PAGES], k[PRIVATE] ? MAP_PRIVATE : MAP_SHARED, fd, k[OFFSET]);
		return mapping == MAP_FAILED || munmap(mapping, k[PAGES] * PAGE);
	case MUNMAP:
		return munmap(ring, k[PAGES] * PAGE);
	case MPROTECT:
		return mprotect(ring, k[PAGES] * PAGE, PROT_READ);
	case MAP_OVER:
		return map(ring, k[PAGES], MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != ring;
	default:
		value = k[VALUE];
		return ioctl(fd, k[COMMAND], k[ARG_IS_SELF] ? fd : k[ARG]) < 0;
	}
}

static int use_descriptor(const long *k, int fd)
{
	struct perf_event_mmap_page *ring = NULL;
	int error;

	if (k[RING]) {
		ring = map(NULL, k[RING], MAP_SHARED, fd, 0);
		if (ring == MAP_FAILED)
			fail("cannot map the ring that the call needs: %m");
		ring->aux_offset = k[AUX_OFFSET] * PAGE;
		ring->aux_size = k[AUX_SIZE] * PAGE;
	}
	if ((k[REDIRECT] && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, k[REDIRECT])) ||
	    (k[TWICE] && call_fails(k, fd, ring)))
		fail("cannot prepare the event for the call: %m");

	constrain(k, true);
	error = call_fails(k, fd, ring) ? errno : 0;
	constrain(k, false);
	if (ring)
		munmap(ring, k[RING] * PAGE);
	return error;
}

int perform(const struct request *request)
{
	const long *k = request->knob;
	int fd, error = 0;

	if (k[CALL] == OPEN) {
		constrain(k, true);
		fd = open_request(request);
		constrain(k, false);
		if (fd < 0)
			return -fd;
	} else {
		fd = open_request(request);
		if (fd < 0)
			fail("cannot open the event that the call needs: %s", strerror(-fd));
		error = use_descriptor(k, fd);
	}
	close(fd);
	return error;
}
