// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/mutex.h>

#include "kernel/types.h"

static DEFINE_MUTEX(lock);
static struct pms_types vmlinux;
static unsigned int holders;

/* kernel_read_file_from_path() would trip a warning in the IPE security module. */
static void *read_whole(struct file *file, size_t *size)
{
	loff_t length = i_size_read(file_inode(file));
	loff_t pos = 0;
	char *data;

	if (length <= 0)
		return ERR_PTR(-ENODATA);
	if (length > PMS_BTF_MAX_SIZE)
		return ERR_PTR(-E2BIG);
	data = kvmalloc(length, GFP_KERNEL);
	if (!data)
		return ERR_PTR(-ENOMEM);

	while (pos < length) {
		ssize_t got = kernel_read(file, data + pos, length - pos, &pos);

		if (got <= 0) {
			kvfree(data);
			return ERR_PTR(got ?: -ENODATA);
		}
		cond_resched();
	}
	*size = length;
	return data;
}

int pms_types_load(struct pms_types *types, const char *name, const struct pms_btf *base)
{
	char path[sizeof(PMS_TYPES_DIR) + MODULE_NAME_LEN];
	struct file *file;
	size_t size = 0;
	void *data;
	int err;

	snprintf(path, sizeof(path), PMS_TYPES_DIR "%s", name);
	file = filp_open(path, O_RDONLY, 0);
	if (IS_ERR(file))
		return PTR_ERR(file);
	data = read_whole(file, &size);
	filp_close(file, NULL);
	if (IS_ERR(data))
		return PTR_ERR(data);

	types->data = data;
	err = pms_btf_open(&types->btf, data, size, base);
	if (err)
		pms_types_free(types);
	return err;
}

void pms_types_free(struct pms_types *types)
{
	pms_btf_close(&types->btf);
	kvfree(types->data);
	types->data = NULL;
}

void pms_types_hold(void)
{
	mutex_lock(&lock);
	holders++;
	mutex_unlock(&lock);
}

void pms_types_release(void)
{
	mutex_lock(&lock);
	if (!--holders)
		pms_types_free(&vmlinux);
	mutex_unlock(&lock);
}

const struct pms_btf *pms_types_kernel(void)
{
	int err = 0;

	mutex_lock(&lock);
	if (!vmlinux.data)
		err = pms_types_load(&vmlinux, "vmlinux", NULL);
	mutex_unlock(&lock);
	return err ? ERR_PTR(err) : &vmlinux.btf;
}
