/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LIB_CONTROL_H
#define LIB_CONTROL_H

#include <stdbool.h>
#include <stddef.h>

#include "pollset.h"

#define CONTROL_MAX_LINE	256

enum control_command {
	CONTROL_ENABLE,
	CONTROL_DISABLE,
	CONTROL_SNAPSHOT,
	CONTROL_EVLIST,
	CONTROL_STOP,
	CONTROL_PING,
	CONTROL_UNKNOWN,
};

/* Set @obey and @data, and zero the rest, which is private. It must not move while open. */
struct control {
	/*
	 * @argument follows the command's word, and may be "". The command is acknowledged
	 * when this returns. CONTROL_UNKNOWN comes with the whole line, and gets no reply.
	 */
	void (*obey)(void *data, enum control_command command, const char *argument);
	void *data;

	struct pollset *set;
	struct pollset_handle input, pause;
	int fd, ack, timer;
	bool owns_fds;
	char line[CONTROL_MAX_LINE];
	size_t length;
	size_t stale;	/* how much of the line came before the last pause */
	bool overlong;
};

/*
 * Serves "fd:CTL[,ACK]" or "fifo:CTL[,ACK]" in the background of @set. Returns 0, -EINVAL
 * for bad syntax, -ESPIPE for a path that is no FIFO, or another negative errno. The
 * caller must ignore SIGPIPE.
 */
int control_open(struct control *control, const char *spec, struct pollset *set);

/* Leaves inherited descriptors open. Harmless if @control is not open. */
void control_close(struct control *control);

#endif
