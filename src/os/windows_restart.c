/* Windows cannot replace a process: a new one would leave its shell or service behind, and one that
 * waited for it would keep its hold on the card. */
#include "os/restart.h"

#include <errno.h>

char **adit_restart_arguments(int argc, char **argv)
{
    (void)argc;
    return argv;
}

void adit_restart_keep_input(const char *path, const char *text)
{
    (void)path, (void)text;
}

void adit_restart_settle_inputs(bool accepted)
{
    (void)accepted;
}

const char *adit_restart_kept_input(const char *path)
{
    (void)path;
    return NULL;
}

bool adit_restart_prepare(void)
{
    return false;
}

void adit_restart_bequeath(const void *bytes, size_t size)
{
    (void)bytes, (void)size;
}

void adit_restart_on_abort(void)
{
}

void adit_restart(void)
{
    errno = ENOSYS;
}

bool adit_restart_inherit(void *bytes, size_t size)
{
    (void)bytes, (void)size;
    return false;
}
