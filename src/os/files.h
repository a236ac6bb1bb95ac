/* Files and folders. Paths are UTF-8, and may be joined with '/'. */
#ifndef ADIT_OS_FILES_H
#define ADIT_OS_FILES_H

#include <stdio.h>

#include "base/error.h"

/* Reads a regular file of at most `room` bytes. Fails with errno set: EFBIG if it is longer. */
bool adit_file_read(void *bytes, size_t room, size_t *length, const char *path);

/* Whether this user could read the file; write to it, or create it. Both fail with errno set. */
bool adit_file_is_readable(const char *path);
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

/* Where `name` lies in that folder, which need not exist yet. False if there is none. */
bool adit_state_path(char *path, size_t size, const char *name);

/* Holds a private file, made if need be with its folders, against other processes until it is
 * unlocked or this one ends. Fails with -1 and errno set: EAGAIN if another holds it. */
int adit_file_lock(const char *path);
void adit_file_unlock(int lock); /* accepts -1 */

/* Where `name` lies in adit's cache: $XDG_CACHE_HOME/adit or ~/.cache/adit. False if nowhere. */
bool adit_cache_path(char *path, size_t size, const char *name);

/* Writes a private file, and its folders. Readers see the old file or the new one, never a part,
 * after a power cut too. Fails with errno set. */
bool adit_file_replace(const char *path, const void *bytes, size_t length);

/* The seconds since the file was written or touched; 0 if unknown. */
double adit_file_age(const char *path);
void adit_file_touch(const char *path);

/* Makes each folder of `path` that a '/' follows. Fails with errno set. */
bool adit_folders_make(const char *path, bool private);

typedef void adit_folder_visit(void *context, const char *path, const char *name);
void adit_folder_list(const char *folder, adit_folder_visit *visit, void *context);

/* Makes `*fd`, at first -1, append to the file that now has this name, and keeps that its owner's
 * alone. Until there can be one the old file serves, unless it is deleted or `afresh` is set. Fails
 * with errno set if there is no file to write to: EPERM for one that cannot be made private. */
bool adit_append_follow(int *fd, const char *path, bool afresh);
bool adit_append_is_empty(int fd);
void adit_append_close(int fd);

/* A stream that is kept in memory. Closing it sets `*text`, which the caller frees; both calls take
 * the same `text` and `size`, which must last from one to the other. Opening may give NULL. */
FILE *adit_text_stream_open(char **text, size_t *size);
void adit_text_stream_close(FILE *stream, char **text, size_t *size);

#endif
