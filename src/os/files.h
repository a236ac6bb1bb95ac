/* Whole files. */
#ifndef ADIT_OS_FILES_H
#define ADIT_OS_FILES_H

#include "base/error.h"

/* Reads a regular file of at most `room` bytes. Fails with errno set: EFBIG if it is longer. */
bool adit_file_read(void *bytes, size_t room, size_t *length, const char *path);

/* Whether this user could write to the file, or create it. Fails with errno set. */
bool adit_file_is_writable(const char *path);

/* The name of the user who owns `path`, or else the last folder on the way there that we may see.
 */
const char *adit_file_owner(char *name, size_t size, const char *path);

/* Whether a user listens on this TCP port who is neither the file's owner, nor root, nor we. */
bool adit_port_is_a_strangers(uint16_t port, const char *path);

/* Writes a file that only its owner can read into the folder for adit's state, which is
 * $STATE_DIRECTORY, $XDG_STATE_HOME/adit or ~/.local/state/adit; failing that, the working folder.
 * `path` gets where it went, or "". */
bool adit_state_write(char *path, size_t size, const char *name, const void *bytes, size_t length,
                      adit_error *err);

#endif
