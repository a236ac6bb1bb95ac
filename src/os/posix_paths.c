#include "os/paths.h"

#include <string.h>

bool adit_path_is_absolute(const char *path)
{
    return path && *path == '/';
}

size_t adit_path_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}
