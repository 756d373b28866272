// SPDX-License-Identifier: GPL-2.0
/* poll() over a changing set of descriptors, with handles that do not shift. */
#include <errno.h>
#include <stdlib.h>

#include "pollset.h"

/* Slot N goes with fds[N]. A free one has no serial, and a descriptor that poll() skips. */
struct pollset_slot {
	struct pollset_entry entry;
	uint64_t serial;
};

static void clear_slot(struct pollset *set, size_t slot)
{
	set->fds[slot] = (struct pollfd){ .fd = -1 };
	set->slots[slot] = (struct pollset_slot){};
}

/* By one slot only, since poll() refuses an array that is longer than RLIMIT_NOFILE. */
static int grow(struct pollset *set)
{
	struct pollfd *fds = reallocarray(set->fds, set->size + 1, sizeof(*fds));
	struct pollset_slot *slots;

	if (!fds)
		return -ENOMEM;
	set->fds = fds;
	slots = reallocarray(set->slots, set->size + 1, sizeof(*slots));
	if (!slots)
		return -ENOMEM;
	set->slots = slots;
	clear_slot(set, set->size++);
	return 0;
}

int pollset_add(struct pollset *set, const struct pollset_entry *entry,
		struct pollset_handle *handle)
{
	size_t slot = 0;

	if (entry->fd < 0)
		return -EBADF;
	while (slot < set->size && set->slots[slot].serial)
		slot++;
	if (slot == set->size && grow(set))
		return -ENOMEM;

	set->fds[slot] = (struct pollfd){ .fd = entry->fd, .events = entry->events };
	set->slots[slot] = (struct pollset_slot){ *entry, ++set->serial };
	set->alive += !entry->background;
	if (handle)
		*handle = (struct pollset_handle){ slot, set->serial };
	return 0;
}

bool pollset_has(const struct pollset *set, struct pollset_handle handle)
{
	return handle.serial && handle.slot < set->size &&
	       set->slots[handle.slot].serial == handle.serial;
}

int pollset_remove(struct pollset *set, struct pollset_handle handle)
{
	if (!pollset_has(set, handle))
		return -ESTALE;
	set->alive -= !set->slots[handle.slot].entry.background;
	clear_slot(set, handle.slot);
	return 0;
}

size_t pollset_alive(const struct pollset *set)
{
	return set->alive;
}

int pollset_wait(struct pollset *set, int timeout_ms)
{
	int served = 0;

	if (poll(set->fds, set->size, timeout_ms) < 0)
		return errno == EINTR ? 0 : -errno;

	/* A callback may move the arrays. Whatever it adds or removes has no revents. */
	for (size_t i = 0; i < set->size; i++) {
		struct pollset_slot slot = set->slots[i];
		short revents = set->fds[i].revents;

		if (!revents)
			continue;
		slot.entry.ready(slot.entry.data, revents);
		served++;
		if (revents & POLLSET_GONE)
			pollset_remove(set, (struct pollset_handle){ i, slot.serial });
	}
	return served;
}

void pollset_release(struct pollset *set)
{
	free(set->fds);
	free(set->slots);
	*set = (struct pollset){ .serial = set->serial };
}
