#include "os/paths.h"

#include <ctype.h>
#include <string.h>

static size_t drive_length(const char *path)
{
    return isalpha((unsigned char)path[0]) && path[1] == ':' ? 2 : 0;
}

bool adit_path_is_absolute(const char *path)
{
    return path && strspn(path + drive_length(path), "/\\") > 0;
}

size_t adit_path_folder_length(const char *path)
{
    size_t length = strlen(path);
    while (length > drive_length(path) && !strchr("/\\", path[length - 1]))
        length--;
    return length;
}
