// SPDX-License-Identifier: GPL-2.0
/* Whether the module is attached to the driver, and if not, why. */
#include <string.h>

#include "record.h"
#include "status.h"

static int parse_part(struct status *status, const struct record *record)
{
	const char *cause, *detail;

	if (record_find(record, "detached")) {
		if (record_text(record, "cause", &cause) || record_text(record, "detail", &detail))
			return -1;
		return output_problem(cause, "%s", detail);
	}
	if (!record_find(record, "attached"))
		return record_malformed(record, "the part is neither attached nor detached");

	if (record_text(record, "layout", &status->layout) ||
	    record_text(record, "driver", &status->driver) ||
	    record_number(record, "missed", &status->missed) ||
	    record_number(record, "dropped", &status->dropped))
		return -1;
	return 0;
}

int status_read(struct status *status, const char *debugfs)
{
	struct record record;

	if (debugfs_read(&status->file, debugfs, "status"))
		return -1;
	for (record_start(&record, &status->file); record_next(&record);)
		if (!strcmp(record.word, "uncore:"))
			return parse_part(status, &record);
	return record_malformed(&record, "the file ends without a line for uncore");
}

void status_release(struct status *status)
{
	debugfs_release(&status->file);
}

int status_check_losses(const struct status *status)
{
	if (!status->missed && !status->dropped)
		return 0;
	return output_problem("incomplete",
			      "the module missed %ld probe hits and dropped %ld records; %s",
			      status->missed, status->dropped, "load it again to start afresh");
}
