/* How this system spells a path. */
#ifndef ADIT_OS_PATHS_H
#define ADIT_OS_PATHS_H

#include <stdbool.h>
#include <stddef.h>

/* Whether it begins at a root, and so cannot follow a folder's name. False for NULL. */
bool adit_path_is_absolute(const char *path);

/* How much of it names a folder, with the last separator; 0 for a bare name. */
size_t adit_path_folder_length(const char *path);

#endif
