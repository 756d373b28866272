/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads of memory that may be freed, corrupt or not there. Such addresses are
 * kept as integers, so that nothing dereferences one by accident. Any context.
 */
#ifndef PMS_PEEK_H
#define PMS_PEEK_H

#include <linux/ctype.h>
#include <linux/percpu.h>
#include <linux/uaccess.h>
#include <uapi/asm/vsyscall.h>

static inline bool pms_peek(void *to, unsigned long addr, size_t size)
{
	/* Older kernels take the vsyscall page for kernel memory, and oops on it. */
	if (addr < PAGE_OFFSET || (addr & PAGE_MASK) == VSYSCALL_ADDR)
		return false;
	return !copy_from_kernel_nofault(to, (const void *)addr, size);
}

/* The pointer stored at @addr, or 0 if it cannot be read. */
static inline unsigned long pms_peek_pointer(unsigned long addr)
{
	unsigned long value;

	return pms_peek(&value, addr, sizeof(value)) ? value : 0;
}

/* A name that ends up in files and logs: it stays one word, whatever the memory holds. */
static inline void pms_peek_word(char *word, size_t size, unsigned long addr)
{
	unsigned long bytes = 0;
	size_t i;

	memset(word, 0, size);
	for (i = 0; i < size - 1; i++, addr++, bytes >>= 8) {
		u8 c;

		/* An aligned long lies in one page. */
		if (!i || addr % sizeof(long) == 0)
			bytes = pms_peek_pointer(addr & -sizeof(long)) >> addr % sizeof(long) * 8;
		c = bytes & 0xff;
		if (!c)
			break;
		word[i] = isascii(c) && isalnum(c) ? c : '_';
	}
	if (!i)
		word[0] = '_';
}

#endif
