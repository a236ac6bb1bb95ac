/* The last words of a process. */
#include <string.h>

#include "os/process.h"

void adit_stream_write_last(int fd, const char *text, int milliseconds)
{
    if (adit_stream_is_ready(fd, milliseconds))
        adit_stream_write(fd, text, strlen(text));
}
