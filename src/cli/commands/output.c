#include <poll.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands/commands.h"

bool adit_print_json(json_t *object, adit_error *err)
{
    if (!object)
        return adit_fail(err, ADIT_E_MEMORY, "the host has no memory to spare for the report");
    json_dumpf(object, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(object);
    return true;
}

/* A supervisor waits for the exit, which must come even if nobody reads the output. */
int adit_print_failure(const adit_error *err)
{
    char message[sizeof err->message];
    fflush(stdout);
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 1000) != 0)
        fprintf(stderr, "adit: %s\n", adit_text_clean(message, sizeof message, err->message));
    return adit_exit_status(err->code);
}
