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
	const struct fact *fact;

	for (fact = facts; fact < facts + ARRAY_SIZE(facts); fact++)
		if (fact->length == length && *fact->name == *name &&
		    !memcmp(fact->name, name, length))
			return fact;
	return NULL;
}

/* These append as much as fits before @end. They cost a fraction of snprintf(). */
static char *put_text(char *at, const char *end, const char *text, size_t size)
{
	while (size-- && *text && at < end)
		*at++ = *text++;
	return at;
}

/* Inlined, so that a constant @base spares the divisions. */
static __always_inline char *put_number(char *at, const char *end, u64 number, unsigned int base)
{
	char digits[sizeof("18446744073709551615")], *first = digits + sizeof(digits);

	do {
		unsigned int digit = number % base;

		*--first = (char)(digit < 10 ? '0' + digit : 'a' + digit - 10);
		number /= base;
	} while (number);
	while (first < digits + sizeof(digits) && at < end)
		*at++ = *first++;
	return at;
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
	if (fact->form == SIGNED && (s64)number < 0) {
		at = put_text(at, end, "-", 1);
		number = -number;
	}
	return put_number(at, end, number, 10);
}

#define EACH_BYTE(byte)	(0x0101010101010101ULL * (byte))

/*
 * Copies up to the first '{', and returns how far that is. It may write to all of @to's
 * @size bytes. Every refusal comes here, so it goes by words, and past FORTIFY's checks.
 */
static size_t copy_plain(char *to, const char *from, size_t size)
{
	size_t done;
	u64 word;

	for (done = 0; done + sizeof(word) <= size; done += sizeof(word)) {
		__builtin_memcpy(&word, from + done, sizeof(word));
		__builtin_memcpy(to + done, &word, sizeof(word));
		/* Sets the top bit of the first byte that is a brace, and of none before it. */
		word ^= EACH_BYTE('{');
		word = (word - EACH_BYTE(1)) & ~word & EACH_BYTE(0x80);
		if (word)
			return done + __builtin_ctzll(word) / 8;
	}
	for (; done < size && from[done] != '{'; done++)
		to[done] = from[done];
	return done;
}

bool pms_reason_spell(struct pms_sentence *sentence, const struct pms_template *template,
		      const struct pms_request *request)
{
	const char *from = template->text, *stop = from + template->length;
	char *at = sentence->text, *end = at + sizeof(sentence->text) - 1;
	bool known = true;

	while (known) {
		size_t room = end - at, left = stop - from;
		size_t plain = copy_plain(at, from, left < room ? left : room);
		const struct fact *fact;
		const char *name;
		bool hex;

		at += plain;
		from += plain;
		if (from == stop || at == end)
			break;
		hex = from[1] == '#';
		name = from + 1 + hex;
		for (from = name; from < stop && *from != '}';)
			from++;
		fact = from < stop ? find_fact(name, from++ - name) : NULL;
		known = fact;
		if (known)
			at = put_fact(at, end, fact, hex, request);
	}
	*at = '\0';
	sentence->length = at - sentence->text;
	return known;
}
