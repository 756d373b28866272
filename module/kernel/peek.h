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

/* Older kernels take the vsyscall page for kernel memory, and oops on it. */
static inline bool pms_is_kernel_address(unsigned long addr)
{
	return addr >= PAGE_OFFSET && (addr & PAGE_MASK) != VSYSCALL_ADDR;
}

/*
 * Each word is one load with a fix-up, to which copy_from_kernel_nofault() would add 60
 * instructions. A load that faults may leave junk, so none goes straight to @to.
 */
static __always_inline bool pms_peek(void *to, unsigned long addr, size_t size)
{
	const void *from = (const void *)addr;
	size_t done;
	u64 word;
	u32 half;
	u8 byte;

	BUILD_BUG_ON(size != sizeof(byte) && size != sizeof(half) && size % sizeof(word));
	if (!pms_is_kernel_address(addr))
		return false;

	pagefault_disable();
	if (size == sizeof(byte)) {
		__get_kernel_nofault(&byte, from, u8, fault);
		*(u8 *)to = byte;
	} else if (size == sizeof(half)) {
		__get_kernel_nofault(&half, from, u32, fault);
		*(u32 *)to = half;
	}
	for (done = 0; done + sizeof(word) <= size; done += sizeof(word)) {
		__get_kernel_nofault(&word, from + done, u64, fault);
		*(u64 *)(to + done) = word;
	}
	pagefault_enable();
	return true;

fault:
	pagefault_enable();
	return false;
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
	size_t i;
	u8 c;

	memset(word, 0, size);
	for (i = 0; i < size - 1 && pms_peek(&c, addr + i, sizeof(c)) && c; i++)
		word[i] = isascii(c) && isalnum(c) ? c : '_';
	if (!i)
		word[0] = '_';
}

#endif
