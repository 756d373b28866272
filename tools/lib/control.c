// SPDX-License-Identifier: GPL-2.0
/* The protocol of perf's --control option, from the side that obeys. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "control.h"

/* perf also takes a command that has no newline. Here silence for this long ends one. */
#define PAUSE_NS	100000000

/* perf sends the NUL too, and clients read five bytes. */
static const char ack[] = "ack\n";

static const char * const words[CONTROL_UNKNOWN] = {
	[CONTROL_ENABLE]	= "enable",
	[CONTROL_DISABLE]	= "disable",
	[CONTROL_SNAPSHOT]	= "snapshot",
	[CONTROL_EVLIST]	= "evlist",
	[CONTROL_STOP]		= "stop",
	[CONTROL_PING]		= "ping",
};

static enum control_command recognise(const char *line, const char **argument)
{
	size_t length = strcspn(line, " ");

	for (enum control_command command = 0; command < CONTROL_UNKNOWN; command++) {
		if (strlen(words[command]) == length && !strncmp(line, words[command], length)) {
			*argument = line + length + strspn(line + length, " ");
			return command;
		}
	}
	return CONTROL_UNKNOWN;
}

static enum control_command parse_line(struct control *control, const char **argument)
{
	enum control_command command;

	control->line[control->length] = '\0';
	*argument = control->line;
	if (control->overlong)
		return CONTROL_UNKNOWN;
	command = recognise(control->line, argument);
	/* What came before a pause may be the last words of a client that has gone. */
	if (command == CONTROL_UNKNOWN)
		command = recognise(control->line + control->stale, argument);
	return command;
}

/* A client that has gone, or never reads, loses the reply and stalls nothing. */
static bool acknowledge(const struct control *control)
{
	struct pollfd out = { .fd = control->ack, .events = POLLOUT };

	return poll(&out, 1, 0) == 1 && out.revents == POLLOUT &&
	       write(control->ack, ack, sizeof(ack)) == sizeof(ack);
}

static void end_line(struct control *control)
{
	const char *argument;
	enum control_command command = parse_line(control, &argument);

	if (control->length)
		control->obey(control->data, command, argument);
	if (command != CONTROL_UNKNOWN)
		acknowledge(control);
	control->length = 0;
	control->stale = 0;
	control->overlong = false;
}

static void take_byte(struct control *control, char byte)
{
	if (byte == '\n' || byte == '\r' || byte == '\0')
		end_line(control);
	else if (control->length + 1 < sizeof(control->line))
		control->line[control->length++] = byte;
	else
		control->overlong = true;
}

static void input_ready(void *data, short revents)
{
	struct itimerspec pause = {};
	struct control *control = data;
	char bytes[CONTROL_MAX_LINE];
	ssize_t count;

	/* An inherited descriptor may block, so read again only if the writer has gone. */
	do {
		count = read(control->fd, bytes, sizeof(bytes));
		for (ssize_t i = 0; i < count; i++)
			take_byte(control, bytes[i]);
	} while (count > 0 && (revents & POLLHUP));

	if (!count || (revents & POLLSET_GONE) ||
	    (count < 0 && errno != EAGAIN && errno != EINTR)) {
		end_line(control);
		pollset_remove(control->set, control->input);
	}
	if (control->length)
		pause.it_value.tv_nsec = PAUSE_NS;
	timerfd_settime(control->timer, 0, &pause, NULL);
}

static void pause_ready(void *data, short revents __attribute__((unused)))
{
	struct control *control = data;
	const char *argument;
	uint64_t expired;

	/* Input in the same round has set the timer anew. */
	if (read(control->timer, &expired, sizeof(expired)) < 0)
		return;
	if (control->overlong || parse_line(control, &argument) != CONTROL_UNKNOWN)
		end_line(control);
	control->stale = control->length;
}

static int take_fd(const char *text, int wrong_mode)
{
	char *end;
	long fd = strtol(text, &end, 0);
	int flags;

	if (!isdigit((unsigned char)*text) || *end || fd > INT_MAX)
		return -EINVAL;
	flags = fcntl((int)fd, F_GETFL);
	return flags < 0 || (flags & O_ACCMODE) == wrong_mode ? -EBADF : (int)fd;
}

/* For both reading and writing, so that clients can come and go without a hang-up. */
static int open_fifo(const char *path)
{
	struct stat info;
	int fd;

	if (!*path)
		return -EINVAL;
	if (stat(path, &info))
		return -errno;
	if (!S_ISFIFO(info.st_mode))
		return -ESPIPE;
	fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

static int open_ends(struct control *control, char *spec)
{
	const char *kind = strsep(&spec, ":");
	const char *input = strsep(&spec, ",");
	bool fifo = !strcmp(kind, "fifo");

	if (!input || (!fifo && strcmp(kind, "fd") != 0))
		return -EINVAL;
	control->owns_fds = fifo;
	control->fd = fifo ? open_fifo(input) : take_fd(input, O_WRONLY);
	if (control->fd < 0)
		return control->fd;
	if (!spec || (fifo && !*spec))
		return 0;
	control->ack = fifo ? open_fifo(spec) : take_fd(spec, O_RDONLY);
	return control->ack < 0 ? control->ack : 0;
}

static int join_set(struct control *control)
{
	struct pollset_entry input = { control->fd, POLLIN, true, input_ready, control };
	struct pollset_entry pause = { -1, POLLIN, true, pause_ready, control };

	control->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	if (control->timer < 0)
		return -errno;
	pause.fd = control->timer;
	return pollset_add(control->set, &input, &control->input) ?:
	       pollset_add(control->set, &pause, &control->pause);
}

int control_open(struct control *control, const char *spec, struct pollset *set)
{
	char *copy = strdup(spec);
	int err;

	if (!copy)
		return -ENOMEM;
	*control = (struct control){
		.obey = control->obey, .data = control->data, .set = set,
		.fd = -1, .ack = -1, .timer = -1,
	};
	err = open_ends(control, copy) ?: join_set(control);
	free(copy);
	if (err)
		control_close(control);
	return err;
}

void control_close(struct control *control)
{
	if (!control->set)
		return;
	pollset_remove(control->set, control->input);
	pollset_remove(control->set, control->pause);
	if (control->timer >= 0)
		close(control->timer);
	if (control->owns_fds && control->fd >= 0)
		close(control->fd);
	if (control->owns_fds && control->ack >= 0)
		close(control->ack);
	control->set = NULL;
}
