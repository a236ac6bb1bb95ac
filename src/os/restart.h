/* Starting this process again in place, under its own id: the only cure for a GPU driver that has
 * met a fault. The command line, secrets and all, reaches the new process in a nameless file that
 * only the two can open, and never through `ps` or the environment. For the main thread. */
#ifndef ADIT_OS_RESTART_H
#define ADIT_OS_RESTART_H

#include <stdbool.h>
#include <stddef.h>

/* Call it before the arguments are read, or wiped. Returns those to read: `argv` or, after a
 * restart, a copy of what the first process was given. */
char **adit_restart_arguments(int argc, char **argv);

/* The next process starts from the texts that this one has accepted, whatever has become of their
 * files since. So each is kept as it is read, and then all are accepted, in place of the earlier
 * ones, or dropped. Accepting drops the bequest. */
void adit_restart_keep_input(const char *path, const char *text);
void adit_restart_settle_inputs(bool accepted);

/* The text to take in place of that file's, or NULL. Once the first inputs are settled, there is
 * one only for a pipe, which cannot be read again. */
const char *adit_restart_kept_input(const char *path);

/* Makes a restart possible, and says whether it is: on some systems it is not. Call it once, after
 * the inputs are settled and before a driver starts threads. */
bool adit_restart_prepare(void);

/* The rest are for a process that is prepared. */

/* Leaves these bytes to the next process, in place of any that were left before. */
void adit_restart_bequeath(const void *bytes, size_t size);

/* Makes abort() restart the process, if another thread than this one calls it, as a driver may. */
void adit_restart_on_abort(void);

/* Returns only if it fails, with errno set. */
void adit_restart(void);

/* Copies what the last process left, if this is a restart and it left exactly so much. */
bool adit_restart_inherit(void *bytes, size_t size);

#endif
