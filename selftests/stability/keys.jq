# SPDX-License-Identifier: GPL-2.0
#
# For "jq -nr", on files of JSON Lines that are named after their subcommand.
# Prints each key with the type of its value, which is null only if it always was.

def keys_under($path):
	if type == "object" then
		to_entries[] | ($path + "." + .key) as $key | .value |
			[$key, type], keys_under($key)
	elif type == "array" then
		.[] | [$path + "[]", type], keys_under($path + "[]")
	else
		empty
	end;

[inputs | "\(input_filename | split("/")[-1]) \(.type)" as $path | keys_under($path)] |
	unique | group_by(.[0])[] | (map(.[1]) - ["null"]) as $types |
	"json \(.[0][0]) \($types[] // "null")"
