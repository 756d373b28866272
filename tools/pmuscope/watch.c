// SPDX-License-Identifier: GPL-2.0
/* pmuscope watch: what the uncore driver does, as it happens. */
#include <stdlib.h>
#include <string.h>

#include "activity.h"
#include "live.h"
#include "options.h"
#include "output.h"
#include "repeats.h"
#include "status.h"
#include "text.h"

struct watch {
	const struct options *options;
	struct repeats repeats;
	uint64_t time;	/* up to which all has been shown */
	bool found;
	bool blind;	/* to something, for part of the run */
};

static void show_line(uint64_t time, const char *pmu, const char *sentence)
{
	char *safe_pmu = text_escape(pmu), *safe_sentence = text_escape(sentence);

	output_printf("%5llu.%06llu  %s: %s\n", time / NS_PER_SECOND, time % NS_PER_SECOND / 1000,
		      safe_pmu, safe_sentence);
	free(safe_pmu);
	free(safe_sentence);
}

static bool is_finding(const struct sample *sample)
{
	if (!strcmp(sample_name(sample), "uncore_ctx_write"))
		return sample_number(sample, "by") == PMS_BY_STRANGER;
	return !strcmp(sample_name(sample), "uncore_violation");
}

static void watch_tick(void *data, uint64_t time)
{
	struct watch *watch = data;

	if (time > watch->time)
		watch->time = time;
	repeats_tick(&watch->repeats, watch->time);
}

static void watch_sample(void *data, const struct sample *sample)
{
	struct watch *watch = data;
	char *sentence;

	watch->found |= is_finding(sample);
	if (watch->options->json) {
		activity_show_json(sample);
		return;
	}
	watch_tick(watch, sample->time);
	if (repeats_fold(&watch->repeats, sample))
		return;
	sentence = activity_sentence(sample);
	show_line(sample->time, sample_text(sample, "pmu"), sentence);
	free(sentence);
}

/* Reading the file makes the module judge afresh, and trace what is new. */
static void judge_now(struct watch *watch)
{
	struct debugfs_file file;

	if (debugfs_read(&file, watch->options->debugfs, "violations"))
		watch->blind = true;
	debugfs_release(&file);
}

static void watch_closing(void *data)
{
	struct watch *watch = data;
	struct status status;

	if (status_read(&status, watch->options->debugfs))
		watch->blind = true;
	else
		judge_now(watch);
	status_release(&status);
}

static enum exit_status watch_end(void *data)
{
	struct watch *watch = data;

	repeats_release(&watch->repeats, watch->time);
	if (watch->found)
		return EXIT_FOUND;
	return watch->blind ? EXIT_UNCHECKED : EXIT_CLEAN;
}

static int check_module(struct watch *watch)
{
	struct status status;
	int err = status_read(&status, watch->options->debugfs);

	if (!err)
		judge_now(watch);
	if (!err && status.counters_failure) {
		watch->blind = true;
		output_problem("probe-failed", "%s; events and counters will not be shown",
			       status.counters_failure);
	}
	/* The driver's arrival is worth watching. */
	if (status.cause && !strcmp(status.cause, "driver-absent"))
		err = 0;
	status_release(&status);
	return err;
}

static int watch_run(const struct options *options)
{
	struct watch watch = { .options = options, .repeats = { .say = show_line } };
	const struct live live = {
		.events		= activity_events(),
		.data		= &watch,
		.sample		= watch_sample,
		.tick		= watch_tick,
		.closing	= watch_closing,
		.end		= watch_end,
	};

	return check_module(&watch) ? EXIT_UNCHECKED : live_run(&live, options);
}

const struct command watch_command = {
	.name		= "watch",
	.summary	= "follow contexts, events and counters as they change",
	.options	= TAKES_LIVE,
	.examples	= {
		{ "-- perf stat -a -e amd_l3/event=4/ sleep 1",
		  "see which CPU and counter each event is given" },
		{ "--json -o uncore.jsonl", "record until Ctrl-C" },
	},
	.run		= watch_run,
};
