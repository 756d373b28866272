// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "scope.h"

int load_module(const char *path, const char *args)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int error = fd < 0 || syscall(SYS_finit_module, fd, args, 0) ? errno : 0;

	close(fd);
	return error;
}

int unload_module(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? errno : 0;
}

static void undo_by_loading(const char *path, const char *args)
{
	load_module(path, args);
}

static void undo_by_unloading(const char *name, const char *unused)
{
	unload_module(name);
}

char *newest_module(void)
{
	char *modules = read_text("/proc/modules");

	return strsep(&modules, " ");
}

int try_insmod(const char *path, const char *args)
{
	int error = load_module(path, args);

	if (!error)
		undo_add(undo_by_unloading, newest_module(), "");
	return error;
}

void insmod(const char *path, const char *args)
{
	int error = try_insmod(path, args);

	if (error)
		fail("cannot load %s: %s", path, strerror(error));
}

void rmmod(const char *name)
{
	int error = unload_module(name);

	if (error)
		fail("cannot unload %s: %s", name, strerror(error));
}

void load_pmuscope(const char *args)
{
	if (exists("/sys/module/pmuscope")) {
		undo_add(undo_by_loading, getenv("PMUSCOPE_KO"), "");
		rmmod("pmuscope");
	}
	insmod(getenv("PMUSCOPE_KO"), args);
}

void load_fixture(const char *name, const char *args)
{
	insmod(format("%s/%s.ko", getenv("LAB_MODULES"), name), args);
}

static char *driver_name;

char *driver_file(const char *variant)
{
	return format("%s/amd_uncore_%s.ko", getenv("LAB_MODULES"), variant);
}

void load_driver(const char *variant)
{
	insmod(driver_file(variant), "");
	driver_name = newest_module();
}

void unload_driver(void)
{
	rmmod(driver_name);
}

char *scope_file(const char *name)
{
	return read_text(format(DEBUGFS "/pmuscope/%s", name));
}

bool is_reported(const char *rule, const char *pmu)
{
	return strstr(scope_file("violations"),
		      format("violation rule=%s pmu=%s%s", rule, pmu ?: "", pmu ? " " : ""));
}

bool check_finds(const char *rule, const char *pmu)
{
	int status;
	char *output = run(&status, "pmuscope check --json 2>/dev/null");
	char *lines = lines_with(output, "{");

	if (status > 2)
		fail("pmuscope check ended with status %d", status);
	for (char *line; (line = strtok_r(lines, "\n", &lines));) {
		if (strstr(line, "unchecked") || !strstr(line, format("\"rule\":\"%s\"", rule)) ||
		    !strstr(line, format("\"pmu\":\"%s%s", pmu ?: "", pmu ? "\"" : "")))
			continue;
		if (status != 1)
			fail("pmuscope check ended with status %d after %s", status, line);
		return true;
	}
	return false;
}

static void undo_instance(const char *instance, const char *unused)
{
	rmdir(instance);
}

char *new_instance(void)
{
	static int count;
	char *instance = format(TRACEFS "/instances/selftest-%d-%d", getpid(), count++);

	undo_add(undo_instance, instance, "");
	if (mkdir(instance, 0700))
		fail("cannot create %s: %m", instance);
	/* The events of one hotplug step come from several CPUs. */
	write_text(format("%s/trace_clock", instance), "counter");
	return instance;
}

void remove_instance(const char *instance)
{
	if (rmdir(instance))
		fail("cannot remove %s: %m", instance);
}

void enable_event(const char *instance, const char *event)
{
	write_text(format("%s/events/pmuscope/%s/enable", instance, event), "1");
}

char *trace_events(const char *prefix)
{
	char *instance = new_instance();
	glob_t found;

	if (glob(format("%s/events/pmuscope/%s*/enable", instance, prefix), 0, NULL, &found))
		fail("pmuscope has no event %s*", prefix);
	for (size_t i = 0; i < found.gl_pathc; i++)
		write_text(found.gl_pathv[i], "1");
	globfree(&found);
	return instance;
}

int open_trace(const char *instance)
{
	char *path = format("%s/trace_pipe", instance);
	int trace = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (trace < 0)
		fail("cannot open %s: %m", path);
	return trace;
}

char *read_trace(int trace, const char *prefix)
{
	char *text, *lines, chunk[4096];
	ssize_t length;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	while ((length = read(trace, chunk, sizeof(chunk))) > 0)
		fwrite(chunk, 1, length, out);
	fclose(out);
	lines = lines_with(text, prefix);
	free(text);
	return lines;
}

char *take_trace_of(const char *instance, const char *prefix)
{
	int trace = open_trace(instance);
	char *lines = read_trace(trace, prefix);

	close(trace);
	return lines;
}

char *take_trace(const char *instance)
{
	return take_trace_of(instance, "uncore_");
}

bool has_kernel_address(const char *text, unsigned long except)
{
	for (; (text = strstr(text, "ffff")); text += strspn(text, "0123456789abcdef"))
		if (strspn(text, "0123456789abcdef") == 16 && strtoul(text, NULL, 16) != except &&
		    strtol(text + 8, NULL, 16) != 0xffffffff)
			return true;
	return false;
}

int open_log(void)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (log < 0 || lseek(log, 0, SEEK_END) < 0)
		fail("cannot follow /dev/kmsg: %m");
	return log;
}

char *take_log(int log)
{
	static const char prefix[] = ";pmuscope: ";
	char record[8192], *text;
	ssize_t length;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	while ((length = read(log, record, sizeof(record) - 1)) > 0) {
		char *line;

		record[length] = '\0';
		line = strstr(record, prefix);
		/* The kernel itself says this of any module from outside its tree. */
		if (line && !strstr(line, " taint"))
			fputs(line + strlen(prefix), out);
	}
	fclose(out);
	return text;
}

void hide(const char *path)
{
	struct stat st;

	if (stat(path, &st) || unshare(CLONE_NEWNS) ||
	    mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
	    (S_ISDIR(st.st_mode) ? mount("none", path, "tmpfs", MS_RDONLY, NULL) :
				   mount("/dev/null", path, NULL, MS_BIND, NULL)))
		fail("cannot mount over %s: %m", path);
}
