// SPDX-License-Identifier: GPL-2.0
/* The uncore tracepoints, as sentences and as JSON. */
#include <event-parse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "activity.h"
#include "cpulist.h"
#include "holders.h"
#include "macros.h"
#include "output.h"
#include "sample.h"

static void say_task(FILE *out, const char *comm, long pid)
{
	if (pid)
		fprintf(out, "%s[%ld]", comm, pid);
	else
		fputs(comm, out);
}

static void say_sharers(FILE *out, const struct sample *s)
{
	const char *cpus = sample_text(s, "cpus");

	fprintf(out, "%s %s, owner %ld, refcount %ld", strpbrk(cpus, ",-") ? "CPUs" : "CPU",
		*cpus ? cpus : "none", sample_number(s, "owner"), sample_number(s, "refcnt"));
}

static void say_change(FILE *out, const struct sample *s, const char *verb)
{
	fprintf(out, "CPU %ld %s context %ld: ", sample_number(s, "cpu"), verb,
		sample_number(s, "id"));
	say_sharers(out, s);
}

static void say_state(FILE *out, const struct sample *s)
{
	fprintf(out, "context %ld serves domain %ld: ", sample_number(s, "id"),
		sample_number(s, "domain"));
	say_sharers(out, s);
}

static void say_create(FILE *out, const struct sample *s)
{
	fprintf(out, "CPU %ld created context %ld for domain %ld", sample_number(s, "cpu"),
		sample_number(s, "id"), sample_number(s, "domain"));
}

static void say_share(FILE *out, const struct sample *s)
{
	say_change(out, s, "joined");
}

static void say_unshare(FILE *out, const struct sample *s)
{
	say_change(out, s, "left");
}

static void say_migrate(FILE *out, const struct sample *s)
{
	fprintf(out, "context %ld passed from owner %ld to owner %ld", sample_number(s, "id"),
		sample_number(s, "prev_owner"), sample_number(s, "owner"));
}

static void say_free(FILE *out, const struct sample *s)
{
	fprintf(out, "CPU %ld freed context %ld", sample_number(s, "cpu"), sample_number(s, "id"));
}

static void say_violation(FILE *out, const struct sample *s)
{
	fprintf(out, "VIOLATION of rule %s: expected %s, but found %s; %s", sample_text(s, "rule"),
		sample_text(s, "expected"), sample_text(s, "found"), sample_text(s, "effect"));
}

static void say_init(FILE *out, const struct sample *s)
{
	long asked_cpu = sample_number(s, "asked_cpu"), cpu = sample_number(s, "cpu");
	long result = sample_number(s, "result"), dropped = sample_number(s, "dropped");

	say_task(out, sample_text(s, "comm"), sample_number(s, "pid"));
	/* Not "opened": the perf core may still refuse what the driver has accepted. */
	if (result)
		fputs(" was refused an event", out);
	else
		fprintf(out, " asked for event %ld", sample_number(s, "event"));
	fprintf(out, " with config 0x%lx", sample_number(s, "asked_config"));
	if (asked_cpu < 0)
		fputs(" for a task", out);
	else
		fprintf(out, " on CPU %ld", asked_cpu);

	if (result) {
		fprintf(out, ": %s", strerror((int)-result));
		return;
	}
	if (cpu != asked_cpu)
		fprintf(out, "; the driver moved it to the owner, CPU %ld", cpu);
	if (dropped)
		fprintf(out, "; bits 0x%lx were dropped, so it programs 0x%lx", dropped,
			sample_number(s, "config"));
}

static void say_counter(FILE *out, const struct sample *s, const char *verb)
{
	fprintf(out, "event %ld of ", sample_number(s, "event"));
	say_task(out, sample_text(s, "comm"), sample_number(s, "pid"));
	fprintf(out, " %s counter", verb);
	if (sample_number(s, "counter") >= 0)
		fprintf(out, " %ld", sample_number(s, "counter"));
	fprintf(out, " on CPU %ld", sample_number(s, "cpu"));
}

static void say_assign(FILE *out, const struct sample *s)
{
	say_counter(out, s, "took");
}

static void say_release(FILE *out, const struct sample *s)
{
	say_counter(out, s, "released");
}

static void say_busy(FILE *out, const struct sample *s)
{
	const char *cursor = sample_text(s, "holders"), *separator = ": ";
	struct holder holder;

	say_counter(out, s, "found no free");
	for (; holders_next(&cursor, &holder); separator = ", ") {
		fputs(separator, out);
		say_task(out, holder.comm, holder.pid);
		fprintf(out, " holds %ld", holder.counters);
	}
	if (*cursor)
		fprintf(out, "%sothers hold the rest", separator);
}

static void say_write(FILE *out, const struct sample *s)
{
	long old = sample_number(s, "old"), new = sample_number(s, "new");
	long by = sample_number(s, "by");
	const char *field = sample_text(s, "field"), *writer = sample_text(s, "writer");

	fputs(by == PMS_BY_DRIVER ? "the driver" :
	      by == PMS_BY_STRANGER ? "STRANGER" : "an unseen writer", out);
	if (strcmp(writer, "?") != 0)
		fprintf(out, by == PMS_BY_STRANGER ? " %s" : ", in %s,", writer);
	fprintf(out, " changed the field %s of context %ld", field, sample_number(s, "id"));
	if (!strcmp(field, "events"))
		fprintf(out, " from 0x%lx to 0x%lx", old, new);
	else
		fprintf(out, " from %ld to %ld", old, new);
	fprintf(out, ", on CPU %ld", sample_number(s, "cpu"));
}

static const struct {
	const char *event;
	void (*say)(FILE *out, const struct sample *sample);
} sentences[] = {
	{ "uncore_ctx_state",		say_state },
	{ "uncore_ctx_create",		say_create },
	{ "uncore_ctx_share",		say_share },
	{ "uncore_ctx_migrate",		say_migrate },
	{ "uncore_ctx_unshare",		say_unshare },
	{ "uncore_ctx_free",		say_free },
	{ "uncore_ctx_write",		say_write },
	{ "uncore_violation",		say_violation },
	{ "uncore_event_init",		say_init },
	{ "uncore_counter_release",	say_release },
	{ "uncore_counter_assign",	say_assign },
	{ "uncore_counter_busy",	say_busy },
};

const char * const *activity_events(void)
{
	static const char *events[ARRAY_SIZE(sentences) + 1];

	for (size_t i = 0; i < ARRAY_SIZE(sentences); i++)
		events[i] = sentences[i].event;
	return events;
}

char *activity_sentence(const struct sample *sample)
{
	char *text = NULL;
	size_t size;
	FILE *out = memory_check(open_memstream(&text, &size));

	for (size_t i = 0; i < ARRAY_SIZE(sentences); i++)
		if (!strcmp(sentences[i].event, sample_name(sample)))
			sentences[i].say(out, sample);
	return memory_check(fclose(out) ? NULL : text);
}

static struct json_object *holders_json(const char *cursor)
{
	struct json_object *array = output_json_array();
	struct holder holder;

	while (holders_next(&cursor, &holder)) {
		struct json_object *item = output_json_item(array);

		output_json_text(item, "comm", holder.comm);
		output_json_int(item, "pid", holder.pid);
		output_json_int(item, "counters", holder.counters);
	}
	return array;
}

/* These go out as text, since many readers of JSON keep only 53 bits of a number. */
static bool is_bits(const struct sample *sample, const char *name)
{
	if (!strcmp(name, "old") || !strcmp(name, "new"))
		return !strcmp(sample_text(sample, "field"), "events");
	return strstr(name, "config") || !strcmp(name, "dropped");
}

static void add_field(struct json_object *line, const struct sample *sample,
		      const struct tep_format_field *field)
{
	const char *name = field->name;
	long number = sample_number(sample, name);
	char bits[sizeof("0xffffffffffffffff")];

	if (!strcmp(name, "cpus")) {
		output_json_add(line, name, cpulist_json(sample_text(sample, name)));
	} else if (!strcmp(name, "holders")) {
		output_json_add(line, name, holders_json(sample_text(sample, name)));
	} else if (!strcmp(name, "by")) {
		output_json_text(line, name, number == PMS_BY_DRIVER ? "driver" :
				 number == PMS_BY_STRANGER ? "stranger" : "unknown");
	} else if (field->flags & TEP_FIELD_IS_ARRAY) {
		output_json_text(line, name, sample_text(sample, name));
	} else if (is_bits(sample, name)) {
		snprintf(bits, sizeof(bits), "0x%lx", number);
		output_json_text(line, name, bits);
	} else {
		output_json_int(line, name, number);
	}
}

void activity_show_json(const struct sample *sample)
{
	struct json_object *line = output_json_begin(sample_name(sample));
	char *sentence = activity_sentence(sample);

	output_json_int(line, "time_ns", (long)sample->time);
	for (const struct tep_format_field *f = sample->format->format.fields; f; f = f->next)
		add_field(line, sample, f);
	output_json_text(line, "detail", sentence);
	output_json_end(line);
	free(sentence);
}
