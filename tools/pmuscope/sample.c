// SPDX-License-Identifier: GPL-2.0
/* A record's fields, by name. */
#include <event-parse.h>
#include <string.h>

#include "sample.h"

const char *sample_name(const struct sample *sample)
{
	return sample->format->name;
}

static struct tep_format_field *find_field(const struct sample *sample, const char *name)
{
	struct tep_format_field *field = tep_find_any_field(sample->format, name);

	return field && (size_t)field->offset + field->size <= sample->size ? field : NULL;
}

long sample_number(const struct sample *sample, const char *name)
{
	struct tep_format_field *field = find_field(sample, name);
	unsigned long long value;

	if (!field || tep_read_number_field(field, sample->data, &value))
		return 0;
	if ((field->flags & TEP_FIELD_IS_SIGNED) && field->size < (int)sizeof(value)) {
		unsigned long long sign = 1ULL << (8 * field->size - 1);

		value = (value ^ sign) - sign;
	}
	return (long)value;
}

const char *sample_text(const struct sample *sample, const char *name)
{
	struct tep_record record = { .data = sample->data, .size = (int)sample->size };
	const char *text, *end = (char *)sample->data + sample->size;
	int length;

	if (!find_field(sample, name))
		return "";
	text = tep_get_field_raw(NULL, sample->format, name, &record, &length, 0);
	return text && length <= end - text && memchr(text, '\0', length) ? text : "";
}
