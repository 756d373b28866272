/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads of memory that may be freed, corrupt or not there. Such addresses are
 * kept as integers, so that nothing dereferences one by accident. Any context.
 */
#ifndef PMS_PEEK_H
#define PMS_PEEK_H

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

#endif
