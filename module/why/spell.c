// SPDX-License-Identifier: GPL-2.0
/* Puts the numbers that decided into a reason's sentences. Pure. */
#include "why/reasons.h"

enum form { SIGNED, UNSIGNED, TEXT };

#define ENTRY(name, form, member) { name, sizeof(name) - 1, form, \
	offsetof(struct pms_request, member), sizeof_field(struct pms_request, member) }
#define FACT(name)	ENTRY(#name, SIGNED, name)
#define WORDS(name)	ENTRY(#name, TEXT, name)
#define ATTR(name)	ENTRY(#name, UNSIGNED, attr.name)

static const struct fact {
	const char *name;
	size_t length;
	enum form form;
	size_t offset, size;
} facts[] = {
	ATTR(type), ATTR(config), ATTR(period), ATTR(bp_type), ATTR(config1), ATTR(config2),
	ATTR(branch_type), ATTR(regs_user), ATTR(stack_user), ATTR(regs_intr),
	ENTRY("clockid", SIGNED, attr.clockid),
	ENTRY("asked_stack", UNSIGNED, attr.max_stack),
	WORDS(text), WORDS(pmu), WORDS(peer_pmu),
	FACT(size), FACT(pid), FACT(cpu), FACT(group_fd), FACT(command), FACT(value),
	FACT(unknown_flags), FACT(unknown_sample), FACT(unknown_format), FACT(unknown_branch),
	FACT(known_size), FACT(paranoid), FACT(max_rate), FACT(max_stack), FACT(nr_cpus),
	FACT(max_files), FACT(uid), FACT(given_cpu), FACT(counters), FACT(peer_cpu), FACT(members),
	FACT(members_on_pmu), FACT(pages), FACT(offset), FACT(length), FACT(ring_pages),
	FACT(aux_pages), FACT(aux_offset), FACT(aux_size), FACT(wanted_kb), FACT(allowance_kb),
	FACT(spent_kb), FACT(pinned_kb), FACT(memlock_kb),
};

static const struct fact *find_fact(const char *name, size_t length)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(facts); i++)
		if (facts[i].length == length && *facts[i].name == *name &&
		    !strncmp(facts[i].name, name, length))
			return &facts[i];
	return NULL;
}

/* These append as much as fits before @end. They cost a fraction of snprintf(). */
static char *put_text(char *at, const char *end, const char *text, size_t size)
{
	while (size-- && *text && at < end)
		*at++ = *text++;
	return at;
}

static char *put_number(char *at, const char *end, u64 number, unsigned int base)
{
	char digits[sizeof("18446744073709551615")];
	size_t first = sizeof(digits);

	do {
		digits[--first] = "0123456789abcdef"[number % base];
		number /= base;
	} while (number);
	return put_text(at, end, digits + first, sizeof(digits) - first);
}

static char *put_fact(char *at, const char *end, const struct fact *fact, bool hex,
		      const struct pms_request *request)
{
	const char *place = (const char *)request + fact->offset;
	u64 number = 0;

	if (fact->form == TEXT)
		return put_text(at, end, place, fact->size);
	memcpy(&number, place, fact->size);
	if (fact->form == SIGNED && fact->size == sizeof(int))
		number = (s64)(int)number;
	if (hex)
		return put_number(put_text(at, end, "0x", 2), end, number, 16);
	if (fact->form == SIGNED && (s64)number < 0)
		return put_number(put_text(at, end, "-", 1), end, -number, 10);
	return put_number(at, end, number, 10);
}

bool pms_reason_spell(char text[PMS_SENTENCE_LEN], const char *template,
		      const struct pms_request *request)
{
	const char *end = text + PMS_SENTENCE_LEN - 1;
	char *at = text;

	while (*template && at < end) {
		const struct fact *fact;
		const char *name;
		bool hex;

		if (*template != '{') {
			*at++ = *template++;
			continue;
		}
		hex = template[1] == '#';
		name = template + 1 + hex;
		template = strchr(name, '}');
		fact = template ? find_fact(name, template++ - name) : NULL;
		if (!fact) {
			*at = '\0';
			return false;
		}
		at = put_fact(at, end, fact, hex, request);
	}
	*at = '\0';
	return true;
}
