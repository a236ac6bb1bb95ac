/* What is typed: single keys, without waiting for Enter, or a whole line. */
#ifndef ADIT_OS_KEYS_H
#define ADIT_OS_KEYS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct adit_keys adit_keys;

/* NULL unless standard input and output are a terminal. */
adit_keys *adit_keys_open(void);

/* The next key, or 0 if none waits. It never blocks, and leaves the terminal alone while the
 * process is in the background. */
char adit_keys_read(adit_keys *keys);

/* Gives the terminal back as it was. Accepts NULL. */
void adit_keys_close(adit_keys *keys);

/* fgets() on standard input, but a console's letters come as UTF-8 on every system. */
bool adit_keys_read_line(char *line, size_t size);

#endif
