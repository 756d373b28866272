// SPDX-License-Identifier: GPL-2.0
/* The grammar that all of the module's files share. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpulist.h"
#include "debugfs.h"
#include "record.h"

#define BLANKS	" \t"
#define DETAIL	"detail="

void record_start(struct record *record, struct debugfs_file *file)
{
	*record = (struct record){ .path = file->path, .next = file->text };
}

bool record_next(struct record *record)
{
	char *field = strsep(&record->next, "\n");

	if (!field)
		return false;
	record->line++;
	record->end = field + strlen(field);
	/* A copy of the files may have come by mail. */
	if (record->end > field && record->end[-1] == '\r')
		*--record->end = '\0';

	field += strspn(field, BLANKS);
	record->word = field;
	while (field && strncmp(field, DETAIL, strlen(DETAIL)) != 0)
		strsep(&field, BLANKS);
	return true;
}

const char *record_find(const struct record *record, const char *key)
{
	const char *field = record->word;
	size_t length = strlen(key);

	while ((field += strlen(field) + 1) < record->end) {
		if (strncmp(field, key, length) != 0)
			continue;
		if (field[length] == '=')
			return field + length + 1;
		if (!field[length])
			return "";
	}
	return NULL;
}

int record_malformed(const struct record *record, const char *format, ...)
{
	va_list arguments;
	char what[128];

	va_start(arguments, format);
	vsnprintf(what, sizeof(what), format, arguments);
	va_end(arguments);
	return output_problem("malformed", "%s:%u: %s; use a module and a command of one version",
			      record->path, record->line, what);
}

int record_text(const struct record *record, const char *key, const char **value)
{
	*value = record_find(record, key);
	if (*value && **value)
		return 0;
	record_malformed(record, "%s is missing", key);
	return -1;
}

int record_number(const struct record *record, const char *key, long *value)
{
	const char *text;
	char *end;

	if (record_text(record, key, &text))
		return -1;
	errno = 0;
	*value = strtol(text, &end, 10);
	if (errno || *end)
		return record_malformed(record, "%s is not a number: '%s'", key, text);
	return 0;
}

int record_cpus(const struct record *record, const char *key, const char **value)
{
	*value = record_find(record, key);
	if (!*value)
		return record_malformed(record, "%s is missing", key);
	if (!cpulist_valid(*value))
		return record_malformed(record, "%s is not a list of CPUs: '%s'", key, *value);
	return 0;
}
