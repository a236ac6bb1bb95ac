/* The calls of POSIX that the unit tests make and Windows lacks. One that it cannot imitate skips
 * the test. This is put in front of each of their files. */
#ifndef ADIT_TESTS_WINDOWS_POSIX_H
#define ADIT_TESTS_WINDOWS_POSIX_H

#include <io.h>
#include <stdint.h>
#include <time.h>

#define mkdir(path, mode) mkdir(path)
char *mkdtemp(char *pattern);
int mkfifo(const char *path, int mode);

/* Windows' own takes no folder. */
#include <stdio.h>
#define remove(path) (unlink(path) == 0 ? 0 : rmdir(path))
int rmdir(const char *path);

/* Nor does its rename() replace a file. */
#define rename(from, to) (unlink(to), rename(from, to))

/* With wine's own, two programs can pick one name, and the second fails. */
#define tmpfile() tmpfile_of_its_own()
FILE *tmpfile_of_its_own(void);

#define AT_FDCWD (-100)
int utimensat(int folder, const char *path, const struct timespec times[2], int flags);

/* These leave the file's position alone, as a thread that writes to it expects. */
ssize_t pread(int fd, void *bytes, size_t size, int64_t offset);
ssize_t pwrite(int fd, const void *bytes, size_t size, int64_t offset);

int pause(void);

int setenv(const char *name, const char *value, int overwrite);
int unsetenv(const char *name);

typedef uint64_t cpu_set_t;
#define CPU_ZERO(set) (*(set) = 0)
#define CPU_SET(cpu, set) (*(set) |= UINT64_C(1) << (cpu))
int sched_getcpu(void);
int sched_setaffinity(int process, size_t size, const cpu_set_t *set);

#endif
