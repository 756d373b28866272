// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <getopt.h>
#include <limits.h>
#include <stddef.h>

#include "options.h"
#include "output.h"

enum {
	OPTION_WORD = 1,	/* getopt's code for an argument that is no option */
	OPTION_DEBUGFS = UCHAR_MAX + 1,
	OPTION_JSON,
	OPTION_VERSION,
};

const char options_help[] =
	"      --json         write JSON Lines\n"
	"  -o, --output FILE  write to FILE, not to standard output\n"
	"      --debugfs DIR  read DIR/pmuscope, not the mounted debugfs\n"
	"  -h, --help         show this help\n"
	"      --version      show the version\n";

static const struct option long_options[] = {
	{ "debugfs",	required_argument,	NULL, OPTION_DEBUGFS },
	{ "help",	no_argument,		NULL, 'h' },
	{ "json",	no_argument,		NULL, OPTION_JSON },
	{ "output",	required_argument,	NULL, 'o' },
	{ "version",	no_argument,		NULL, OPTION_VERSION },
	{}
};

static int refuse(const char *what, const char *argument)
{
	return output_problem("usage", "%s '%s'; see 'pmuscope --help'", what, argument);
}

static int add_word(struct options *options, const char *word)
{
	if (options->command)
		return refuse("unexpected argument", word);
	options->command = word;
	return 0;
}

static int add_option(struct options *options, int code, const char *argument)
{
	switch (code) {
	case OPTION_WORD:
		return add_word(options, optarg);
	case OPTION_DEBUGFS:
		options->debugfs = optarg;
		return 0;
	case OPTION_JSON:
		options->json = true;
		return 0;
	case OPTION_VERSION:
		options->version = true;
		return 0;
	case 'h':
		options->help = true;
		return 0;
	case 'o':
		options->output = optarg;
		return 0;
	case ':':
		return refuse("a value must follow", argument);
	default:
		return refuse("unknown option", argument);
	}
}

int options_parse(struct options *options, int argc, char **argv)
{
	*options = (struct options){};

	for (;;) {
		const char *argument = argv[optind];
		int code = getopt_long(argc, argv, "-:ho:", long_options, NULL);

		if (code == -1)
			break;
		if (add_option(options, code, argument))
			return -1;
	}
	while (optind < argc)
		if (add_word(options, argv[optind++]))
			return -1;
	return 0;
}
