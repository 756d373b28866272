// SPDX-License-Identifier: GPL-2.0
#include "kernel/text.h"

/* Inlined, it would have FORTIFY work out the room that is left for each digit. */
noinline char *pms_put_bytes(char *at, const char *end, const char *bytes, size_t length)
{
	size_t room = end - at;

	if (length > room)
		length = room;
	memcpy(at, bytes, length);
	return at + length;
}

char *pms_put_decimal(char *at, const char *end, u64 number)
{
	static const char pairs[] =
		"0001020304050607080910111213141516171819"
		"2021222324252627282930313233343536373839"
		"4041424344454647484950515253545556575859"
		"6061626364656667686970717273747576777879"
		"8081828384858687888990919293949596979899";
	char digits[sizeof("18446744073709551615")], *first = digits + sizeof(digits);

	do {
		first -= 2;
		__builtin_memcpy(first, &pairs[number % 100 * 2], 2);	/* past FORTIFY */
		number /= 100;
	} while (number);
	first += *first == '0';
	return pms_put_bytes(at, end, first, digits + sizeof(digits) - first);
}

char *pms_put_hex(char *at, const char *end, u64 number)
{
	char digits[sizeof("0xffffffffffffffff")], *first = digits + sizeof(digits);

	do {
		*--first = "0123456789abcdef"[number % 16];
		number /= 16;
	} while (number);
	*--first = 'x';
	*--first = '0';
	return pms_put_bytes(at, end, first, digits + sizeof(digits) - first);
}
