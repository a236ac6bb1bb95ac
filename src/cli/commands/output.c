#include <poll.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands/commands.h"

/* A supervisor waits for the exit, which must come even if nobody reads the output. */
int adit_print_failure(const adit_error *err)
{
    char message[sizeof err->message];
    fflush(stdout);
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 1000) != 0)
        fprintf(stderr, "adit: %s\n", adit_text_clean(message, sizeof message, err->message));
    return adit_exit_status(err->code);
}
