/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LIB_POLLSET_H
#define LIB_POLLSET_H

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Names one entry for as long as that lasts, and nothing afterwards. Zeroed, it names nothing. */
struct pollset_handle {
	size_t slot;
	uint64_t serial;
};

struct pollset_entry {
	int fd;			/* stays the caller's: the set never reads or closes it */
	short events;
	bool background;	/* served, but not counted by pollset_alive() */
	/*
	 * May add and remove entries, its own too. With POLLSET_GONE in @revents this is
	 * the last call, even if data is left and POLLIN is not set: drain it now.
	 */
	void (*ready)(void *data, short revents);
	void *data;
};

#define POLLSET_GONE	(POLLHUP | POLLERR | POLLNVAL)

/* Zeroed, it is empty. The members are private. */
struct pollset {
	struct pollfd *fds;
	struct pollset_slot *slots;
	size_t size, alive;
	uint64_t serial;
};

/* Those that return an int return a negative errno on failure. @handle may be NULL. */
int pollset_add(struct pollset *set, const struct pollset_entry *entry,
		struct pollset_handle *handle);
/* -ESTALE if the entry has been removed or retired. */
int pollset_remove(struct pollset *set, struct pollset_handle handle);
bool pollset_has(const struct pollset *set, struct pollset_handle handle);

/* How many entries are left that are not in the background. */
size_t pollset_alive(const struct pollset *set);

/*
 * Polls once, serves what is ready, and retires what has hung up. Returns how many were
 * served: 0 after the timeout or a signal. It allocates nothing.
 */
int pollset_wait(struct pollset *set, int timeout_ms);

void pollset_release(struct pollset *set);

#endif
