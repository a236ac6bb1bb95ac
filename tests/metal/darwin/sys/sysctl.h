/* The calls of src/os/darwin.c that Linux lacks. ../system.c plays them. */
#include <pthread.h>
#include <stddef.h>

int sysctlbyname(const char *name, void *value, size_t *size, void *new_value, size_t new_size);
int pthread_cond_timedwait_relative_np(pthread_cond_t *cond, pthread_mutex_t *lock,
                                       const struct timespec *span);
void arc4random_buf(void *, size_t); /* NOLINT(readability-*): only a newer glibc has it */
